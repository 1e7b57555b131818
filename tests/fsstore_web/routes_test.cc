#include <gmock/gmock.h>

#include <fstream>

#include "absl/strings/str_cat.h"
#include "apps/subprocess.h"
#include "fsstore/web/zip_stream.h"
#include "fsstore/web/zip_writer.h"
#include "tests/fsstore_web/fixture.h"
#include "tests/web/http_client.h"

namespace stoa::fsstore::web {
namespace {

using apps::http::PercentEncode;
using test::HttpClient;
using test::HttpResponse;
using test::Must;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using namespace std::string_literals;

class RoutesTest : public WebFixture {
 protected:
  // The query that names a selection of ann's.
  std::string Select(const std::string& names) {
    const std::string json = as_ann_.Post("/api/selection", names).body;
    const size_t start = json.find(":\"") + 2;
    return "&selection=" + json.substr(start, json.rfind('"') - start);
  }

  HttpClient as_ann_{address_, {.user = "ann", .password = kPassword}};
  HttpClient as_bob_{address_, {.user = "bob", .password = kPassword}};
};

TEST_F(RoutesTest, NothingIsReplacedUnasked) {
  Put("/a", "first");
  Put("/b", "other");
  EXPECT_EQ(as_ann_.Send({"PUT", "/api/file/a", {}, "second"}).status, 409);
  EXPECT_EQ(as_ann_.Post("/api/check-upload?path=/a").status, 409);
  EXPECT_EQ(as_ann_.Post("/api/move?path=/b&to=/a").status, 409);
  EXPECT_EQ(as_ann_.Post("/api/copy?path=/b&to=/a&replace=false").status, 409);
  EXPECT_EQ(as_ann_.Post("/api/check-upload?path=/a&replace=true").status, 200);
  EXPECT_EQ(as_ann_.Post("/api/check-upload?path=/c").status, 200);
  EXPECT_EQ(Content("/a"), "first");
  EXPECT_EQ(Content("/c"), "NOT_FOUND");
}

TEST_F(RoutesTest, BadRequestsNameTheirCause) {
  Put("/a", "x");
  const struct {
    const char* method;
    const char* path;
    int status;
    const char* cause;
  } cases[] = {
      {"POST", "/api/delete", 400, "'path' is missing"},
      {"POST", "/api/move?path=/a", 400, "'to' is missing"},
      {"POST", "/api/trash/purge", 400, "'id' is missing"},
      {"POST", "/api/folder?path=/%FF", 400, "UTF-8"},
      {"POST", "/api/shares?path=/a&user=bob&access=all", 400, "read, write"},
      {"POST", "/api/shares?path=/a&user=cy&access=read", 404, "cy"},
      {"GET", "/api/list?path=/../bob", 400, "'..'"},
      {"GET", "/api/file/a%2Fb", 400, "slash"},
      {"GET", "/api/zip?path=/missing", 404, "/missing"},
      {"GET", "/api/zip?path=/&selection=old", 404, "expired"},
  };
  for (const auto& [method, path, status, cause] : cases) {
    const HttpResponse response = as_ann_.Send({method, path});
    EXPECT_EQ(response.status, status) << path;
    EXPECT_THAT(response.body, HasSubstr(cause)) << path;
  }
}

TEST_F(RoutesTest, ZipHoldsAFolderWhole) {
  std::string large(11 << 20, '\0');  // Stored in chunks.
  for (size_t i = 0; i < large.size(); i += 1000) large[i] = i / 1000;
  const std::string top = absl::StrCat(kOddName, "/");
  Put(top + "large", large);
  Put(top + "empty", "");
  Put(top + "..\\up", "stays inside");
  Put(top + "é/.DS_Store", "kept");
  Must(ann_.MakeFolder(At(top + "nothing")));

  const HttpResponse zip = as_ann_.Get("/api/zip?path=" + PercentEncode(top));
  EXPECT_THAT(zip.Header("content-disposition"),
              HasSubstr(PercentEncode(kOddName) + ".zip"));
  const Unzipped expected = {{top, ""},
                             {top + "large", large},
                             {top + "empty", ""},
                             {top + "..＼up", "stays inside"},
                             {top + "é/", ""},
                             {top + "é/.DS_Store", "kept"},
                             {top + "nothing/", ""}};
  EXPECT_TRUE(Unzip(zip.body) == expected);
}

TEST_F(RoutesTest, ZipOfASelectionSaysWhatItLacks) {
  Put("/d/a", "1");
  Put("/d/b", "2");
  Put("/d/sub/c", "3");
  const std::string url = "/api/zip?path=/d" + Select("a\0gone\0sub\0"s);
  EXPECT_THAT(
      Unzip(as_ann_.Get(url).body),
      ElementsAre(Pair(kLeftOutNote, HasSubstr("/d/gone")), Pair("a", "1"),
                  Pair("sub/", ""), Pair("sub/c", "3")));

  Must(bob_.MakeFolder(At("/d")));
  EXPECT_EQ(as_bob_.Get(url).status, 404);
  EXPECT_EQ(as_ann_.Get("/api/zip?path=/d" + Select("../x")).status, 400);
}

TEST_F(RoutesTest, ZipOfAShareLacksWhatIsPrivate) {
  Put("/d/open", "1");
  Put("/d/private", "secret");
  Put("/d/closed/inner", "secret");
  STOA_ASSERT_OK(ann_.SetMode(At("/d/private"), 0600));
  STOA_ASSERT_OK(ann_.SetMode(At("/d/closed"), 0700));
  STOA_ASSERT_OK(ann_.ShareWith(At("/d"), "bob", ShareAccess::kRead));
  Must(bob_.Write(At("/own"), "2"));

  EXPECT_THAT(
      Unzip(as_bob_.Get("/api/zip?path=/Shared%20with%20me/ann/d").body),
      ElementsAre(Pair(kLeftOutNote,
                       AllOf(HasSubstr("d/private"), HasSubstr("d/closed"))),
                  Pair("d/", ""), Pair("d/open", "1")));
  EXPECT_THAT(Unzip(as_bob_.Get("/api/zip?path=/").body),
              ElementsAre(Pair("own", "2")));
}

// Python is a reader that shares no code with the writer.
TEST(ZipWriterTest, PassesTheLimitsOfPlainZip) {
  const test::TempFolder folder;
  std::ofstream file(folder / "big.zip", std::ios::binary);
  const auto zip = Must(ZipWriter::Create());
  const std::string zeros(1 << 20, '\0');
  const int64_t pieces = 4097;
  STOA_ASSERT_OK(zip->Add(
      "huge", {.type = NodeType::kFile, .size = pieces * std::ssize(zeros)}));
  file << zip->TakeOutput();
  for (int64_t piece = 0; piece < pieces; ++piece) {
    STOA_ASSERT_OK(zip->Write(zeros));
    file.seekp(std::ssize(zip->TakeOutput()), std::ios::cur);  // A hole.
  }
  for (int number = 1; number <= 66'000; ++number) {
    STOA_ASSERT_OK(zip->Add(absl::StrCat("é", number),
                            {.type = NodeType::kFile, .size = 1}));
    STOA_ASSERT_OK(zip->Write("x"));
  }
  STOA_ASSERT_OK(zip->Finish());
  file << zip->TakeOutput() << std::flush;

  const apps::Finished python = Must(apps::Subprocess::Run(
      {"/usr/bin/python3", "-c",
       "import sys, zipfile; z = zipfile.ZipFile(sys.argv[1]); "
       "print(len(z.filelist), z.getinfo('huge').file_size, "
       "z.read('\\xe966000'))",
       folder / "big.zip"}));
  EXPECT_EQ(python.out, "66001 4296015872 b'x'\n") << python.err;
}

}  // namespace
}  // namespace stoa::fsstore::web
