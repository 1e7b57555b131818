#include <thread>

#include "fsstore/serve/upload.h"
#include "tests/fsstore_dav/fixture.h"
#include "tests/support/eventually.h"

namespace stoa::fsstore {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;
using testing::Pair;
using testing::SizeIs;
using testing::StartsWith;

using DavTest = ServerFixture;
using LockTest = ServerFixture;

HttpHeaders If(const std::string& token) { return {{"If", "(" + token + ")"}}; }

std::string Set(const std::string& properties) {
  return "<D:set><D:prop>" + properties + "</D:prop></D:set>";
}

std::string Repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST_F(DavTest, ADecomposedNameFindsTheFileAndMakesNoTwin) {
  EXPECT_EQ(ann_.Put("/caf%C3%A9", "one"), 201);
  EXPECT_EQ(ann_.Get("/cafe%CC%81"), "one");
  EXPECT_EQ(ann_.Put("/cafe%CC%81", "two"), 204);
  EXPECT_THAT(ann_.Hrefs("/"), ElementsAre("/dav/", "/dav/caf%C3%A9"));
  // A client looks for the URL that it asked for.
  EXPECT_THAT(ann_.Find("/cafe%CC%81"), ElementsAre(Key("/dav/cafe%CC%81")));
  ann_.Lock("/cafe%CC%81");
  EXPECT_EQ(ann_.Put("/caf%C3%A9", "three"), 423);
}

TEST_F(DavTest, AnyNameSurvivesUploadListingMoveAndDownload) {
  for (const std::string name :
       {"100%25", "a#b", "a+b c", "?q=1&r", "<'\">", "50%", "日本語😀",
        " edge ", "a\\b;c", "]]>"}) {
    SCOPED_TRACE(name);
    const std::string path = "/" + apps::http::PercentEncode(name);
    const std::string inner = path + path;
    ASSERT_EQ(ann_.Status("MKCOL", path), 201);
    ASSERT_EQ(ann_.Put("/draft", name), 201);
    ASSERT_EQ(ann_.Transfer("MOVE", "/draft", inner), 201);
    EXPECT_EQ(Must(anns_.Read(At(absl::StrCat(name, "/", name)))), name);
    EXPECT_EQ(ann_.Find(path, "1")["/dav" + inner]["displayname"],
              "200 " + name);
    EXPECT_EQ(ann_.Get(inner), name);
  }
  EXPECT_EQ(ann_.Transfer("COPY", "/a%23b/a%23b", "/x+y"), 201);
  EXPECT_EQ(Must(anns_.Read(At("x+y"))), "a#b");
  // XML cannot hold this character, so only the href has it.
  EXPECT_EQ(ann_.Put("/a%EF%BF%BE", ""), 201);
  EXPECT_EQ(ann_.Find("/", "1")["/dav/a%EF%BF%BE"]["displayname"],
            "200 a\uFFFD");
  for (const char* bad : {"/a%2Fb", "/%FF", "/a%00", "/%2E%2E/bob"}) {
    EXPECT_EQ(ann_.Put(bad, ""), 400) << bad;
    EXPECT_EQ(ann_.Transfer("MOVE", "/x+y", bad), 400) << bad;
  }
}

TEST_F(DavTest, FinderMountsAndWrites) {
  EXPECT_EQ(ann_.Send("OPTIONS", "/").Header("dav"), "1, 2");
  auto root = ann_.Find(
      "/", "0",
      "<D:quota-available-bytes/><D:quota-used-bytes/><D:quota/>")["/dav/"];
  EXPECT_THAT(root["quota-available-bytes"],
              testing::MatchesRegex("200 [1-9][0-9]*"));
  EXPECT_THAT(root["quota-used-bytes"], StartsWith("200 "));
  EXPECT_EQ(root["quota"], "404 ");
  for (const char* probe : {"/._.", "/.hidden", "/.Spotlight-V100/Store-V2"}) {
    EXPECT_EQ(ann_.Status("PROPFIND", probe, {{"Depth", "0"}}), 404);
  }

  const std::string content = RandomBytes(200'000);
  for (const std::string path : {"/a.key", "/._a.key", "/.DS_Store"}) {
    EXPECT_EQ(ann_.Put(path, ""), 201);
    const std::string token = ann_.Lock(path, {{"Depth", "0"}});
    const auto put = [&](const std::string& body) {
      HttpHeaders headers = If(token);
      headers["X-Expected-Entity-Length"] = "200000";
      return ann_.http()
          .Send({"PUT", "/dav" + path, headers, body, true})
          .status;
    };
    EXPECT_EQ(put(content), 204);
    // Finder ends the chunks in good order when its user cancels.
    EXPECT_EQ(put(content.substr(0, 100'000)), 400);
    EXPECT_EQ(ann_.Status("UNLOCK", path, {{"Lock-Token", token}}), 204);
    EXPECT_TRUE(ann_.Get(path) == content);
  }
  EXPECT_THAT(ann_.Hrefs("/"), SizeIs(4));
}

TEST_F(DavTest, ExplorerMountsAndLeavesOneVersion) {
  test::HttpClient stranger(http_);
  EXPECT_EQ(stranger.Send({"OPTIONS", "/"}).Header("ms-author-via"), "DAV");
  EXPECT_THAT(stranger.Send({"PROPFIND", "/dav"}).Header("www-authenticate"),
              StartsWith("Basic "));
  EXPECT_THAT(ann_.Find(""), ElementsAre(Key("/dav/")));

  EXPECT_EQ(ann_.Put("/a.docx", ""), 201);
  const std::string token = ann_.Lock("/a.docx", {{"Timeout", "Second-3600"}});
  const std::string bare = token.substr(1, token.size() - 2);
  EXPECT_EQ(ann_.Put("/a.docx", "text", If(bare)), 204);
  const std::string time = "Tue, 03 Mar 2020 10:20:30 GMT";
  EXPECT_THAT(
      ParseMultistatus(ann_.Patch(
          "/a.docx",
          Set("<W:Win32LastModifiedTime>" + time +
              "</W:Win32LastModifiedTime>"
              "<W:Win32FileAttributes>00000020</W:Win32FileAttributes>"),
          If(token)))["/dav/a.docx"],
      ElementsAre(Pair("Win32FileAttributes", "200 "),
                  Pair("Win32LastModifiedTime", "200 ")));
  EXPECT_EQ(ann_.Status("UNLOCK", "/a.docx", {{"Lock-Token", bare}}), 204);

  auto found = ann_.Find("/a.docx")["/dav/a.docx"];
  EXPECT_EQ(found["getlastmodified"], "200 " + time);
  EXPECT_EQ(found["Win32FileAttributes"], "200 00000020");
  EXPECT_EQ(found["lockdiscovery"], "200 ");
  EXPECT_THAT(Must(anns_.ListVersions(At("a.docx"))), SizeIs(1));
}

TEST_F(DavTest, NoNameInAZipLeadsOutOfItsFolderOnWindows) {
  STOA_ASSERT_OK(anns_.MakeFolder(At("/C:/.. /x"), {.parents = true}));
  EXPECT_THAT(ann_.http().Get("/api/zip?path=/").body,
              HasSubstr("C\uFF1A/_.. /x/"));
}

TEST_F(DavTest, AnUploadThatFindsNoRoomGets507) {
  const auto full = [](Upload&) -> absl::StatusOr<apps::http::Response> {
    return absl::ResourceExhaustedError("the disk is full");
  };
  const auto start = Must(ReceiveFile(anns_, At("/f"), {}, {}, full));
  EXPECT_EQ(Must(std::get<0>(start)->Finish()).status, 507);
}

TEST_F(DavTest, AnEditorsSaveKeepsHistorySharingAndLock) {
  ann_.Put("/plan", "one");
  STOA_ASSERT_OK(anns_.ShareWith(At("plan"), "bob", ShareAccess::kRead));
  const std::string token = ann_.Lock("/plan");
  ann_.Put("/.plan.tmp", "two");
  EXPECT_EQ(ann_.Transfer("MOVE", "/.plan.tmp", "/plan"), 423);
  EXPECT_EQ(ann_.Transfer("MOVE", "/.plan.tmp", "/plan",
                          {{"If", "</dav/plan> (" + token + ")"}}),
            204);
  EXPECT_EQ(bob_.Get("/Shared%20with%20me/ann/plan"), "two");
  EXPECT_THAT(Must(anns_.ListVersions(At("plan"))), SizeIs(2));
  EXPECT_EQ(ann_.Status("UNLOCK", "/plan", {{"Lock-Token", token}}), 204);
}

TEST_F(DavTest, ADroppedUploadChangesNothingAndIsReclaimed) {
  ann_.Put("/old", "old");
  const auto unfinished = [&] { return Must(store_.Check()).unfinished; };
  for (const char* name : {"old", "new"}) {
    {
      test::RawConnection connection(http_);
      ASSERT_TRUE(connection.Send(absl::StrCat(
          "PUT /dav/", name, " HTTP/1.1\r\nHost: localhost\r\n",
          "Authorization: Bearer ", ann_login_.token,
          "\r\nContent-Length: 900000\r\n\r\n", std::string(600'000, 'x'))));
      ASSERT_TRUE(test::Eventually([&] { return unfinished() > 0; }));
    }
    ASSERT_TRUE(test::Eventually([&] { return unfinished() == 0; }));
  }
  EXPECT_EQ(ann_.Get("/old"), "old");
  EXPECT_THAT(ann_.Hrefs("/"), ElementsAre("/dav/", "/dav/old"));
  EXPECT_THAT(Must(store_.Check()).problems, IsEmpty());
}

TEST_F(DavTest, UploadsNeverRunInOurOrigin) {
  for (const auto& [name, type] : {std::pair{"/a.SVG", "image/svg+xml"},
                                   {"/a.html", "text/html"},
                                   {"/a.js", "text/plain; charset=utf-8"},
                                   {"/a.png", "image/png"},
                                   {"/html", "application/octet-stream"}}) {
    ann_.Put(name, "<script>alert(1)</script>",
             {{"Content-Type", "text/html"}});
    const HttpResponse whole = ann_.Send("GET", name);
    for (const HttpResponse& response :
         {whole, ann_.Send("GET", name, {{"Range", "bytes=0-"}}),
          ann_.Send("GET", name, {{"If-None-Match", whole.Header("etag")}})}) {
      EXPECT_EQ(response.Header("content-type"), type);
      EXPECT_EQ(response.Header("x-content-type-options"), "nosniff");
      EXPECT_THAT(response.Header("content-security-policy"),
                  StartsWith("sandbox; default-src 'none'"));
    }
  }
  ann_.Put("/a.pdf", "%PDF-");
  const HttpResponse pdf = ann_.Send("GET", "/a.pdf");
  EXPECT_EQ(pdf.Header("content-type"), "application/pdf");
  EXPECT_EQ(pdf.Header("x-content-type-options"), "nosniff");
  EXPECT_THAT(pdf.Header("content-security-policy"), Not(HasSubstr("sandbox")));
}

TEST_F(DavTest, RangesOfSmallAndChunkedFiles) {
  for (const int size : {100, 600'000}) {
    const std::string content = RandomBytes(size);
    const HttpResponse put = ann_.Send("PUT", "/f", {}, content);
    const auto expect = [&](HttpHeaders headers, int offset, int length) {
      SCOPED_TRACE(headers["Range"]);
      const HttpResponse response = ann_.Send("GET", "/f", headers);
      EXPECT_EQ(response.status, 206);
      EXPECT_EQ(
          response.Header("content-range"),
          absl::StrCat("bytes ", offset, "-", offset + length - 1, "/", size));
      EXPECT_TRUE(response.body == content.substr(offset, length));
    };
    expect({{"Range", "bytes=0-0"}}, 0, 1);
    expect({{"Range", "bytes=7-"}}, 7, size - 7);
    expect({{"Range", "bytes=-10"}}, size - 10, 10);
    expect({{"Range", "bytes=-99999999"}}, 0, size);
    expect({{"Range", "bytes=9-99999999999999999999"}}, 9, size - 9);
    expect({{"Range", "bytes=1-2"}, {"If-Range", put.Header("etag")}}, 1, 2);
    for (const HttpHeaders& whole : std::vector<HttpHeaders>{
             {{"Range", "bytes=5-2"}},
             {{"Range", "bytes=0-1,5-6"}},
             {{"Range", "lines=1-2"}},
             {{"Range", "bytes=1-2"}, {"If-Range", "\"other\""}}}) {
      const HttpResponse response = ann_.Send("GET", "/f", whole);
      EXPECT_EQ(response.status, 200);
      EXPECT_TRUE(response.body == content);
    }
    const HttpResponse beyond =
        ann_.Send("GET", "/f", {{"Range", absl::StrCat("bytes=", size, "-")}});
    EXPECT_EQ(beyond.status, 416);
    EXPECT_EQ(beyond.Header("content-range"), absl::StrCat("bytes */", size));
    EXPECT_EQ(ann_.Send("HEAD", "/f").Header("content-length"),
              absl::StrCat(size));
  }
}

TEST_F(DavTest, ConditionalRequests) {
  EXPECT_EQ(ann_.Put("/f", "zero", {{"If-Match", "*"}}), 412);
  const HttpResponse put =
      ann_.Send("PUT", "/f",
                {{"If-None-Match", "*"}, {"X-OC-Mtime", "784111777"}}, "one");
  EXPECT_EQ(put.Header("x-oc-mtime"), "accepted");
  const std::string tag = put.Header("etag");
  EXPECT_EQ(ann_.Find("/f")["/dav/f"]["getetag"], "200 " + tag);
  EXPECT_EQ(ann_.Status("GET", "/f", {{"If-None-Match", "\"x\", W/" + tag}}),
            304);
  for (const char* date :
       {"Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT",
        "Sun Nov  6 08:49:37 1994"}) {
    EXPECT_EQ(ann_.Status("GET", "/f", {{"If-Modified-Since", date}}), 304);
  }
  const std::string earlier = "Sun, 06 Nov 1994 08:49:36 GMT";
  EXPECT_EQ(ann_.Status("GET", "/f", {{"If-Modified-Since", earlier}}), 200);
  for (const HttpHeaders& failing :
       std::vector<HttpHeaders>{{{"If-Match", "\"x\""}},
                                {{"If-Match", "W/" + tag}},
                                {{"If-None-Match", "*"}},
                                {{"If-Unmodified-Since", earlier}},
                                {{"If", "([\"x\"]) (Not [" + tag + "])"}}}) {
    SCOPED_TRACE(failing.begin()->second);
    EXPECT_EQ(ann_.Put("/f", "two", failing), 412);
    EXPECT_EQ(ann_.Status("DELETE", "/f", failing), 412);
    EXPECT_EQ(ann_.Transfer("MOVE", "/f", "/g", failing), 412);
    EXPECT_EQ(ann_.TryLock("/f", failing).status, 412);
  }
  EXPECT_EQ(ann_.Put("/f", "two", {{"If-Match", tag}}), 204);
  EXPECT_EQ(ann_.Put("/f", "three", {{"If-Match", tag}}), 412);
  EXPECT_EQ(ann_.Get("/f"), "two");
}

TEST_F(DavTest, WhatHappensDuringAnUploadCounts) {
  // The server sends "100 Continue" once it has accepted the headers.
  const auto put_around = [&](const std::string& header, auto meanwhile) {
    test::RawConnection connection(http_);
    connection.Send(absl::StrCat(
        "PUT /dav/f HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n",
        "Authorization: Bearer ", ann_login_.token, "\r\n", header,
        "Expect: 100-continue\r\nContent-Length: 4\r\n\r\n"));
    EXPECT_THAT(connection.ReadUntil("\r\n\r\n"), HasSubstr("100 Continue"));
    meanwhile();
    connection.Send("late");
    return connection.ReadUntil();
  };
  const auto rival = [&] { ann_.Put("/f", "rival"); };
  const auto tag = [&] { return ann_.Send("HEAD", "/f").Header("etag"); };
  EXPECT_THAT(put_around("If-None-Match: *\r\n", rival), HasSubstr(" 412 "));
  EXPECT_THAT(put_around("If-Match: " + tag() + "\r\n", rival),
              HasSubstr(" 412 "));
  EXPECT_THAT(put_around("If: ([" + tag() + "])\r\n", rival),
              HasSubstr(" 412 "));
  EXPECT_THAT(put_around("", [&] { ann_.Lock("/f"); }), HasSubstr(" 423 "));
  EXPECT_EQ(ann_.Get("/f"), "rival");
}

TEST_F(DavTest, BadRequestsNameTheirCauseAndChangeNothing) {
  ann_.Status("MKCOL", "/d");
  ann_.Put("/d/f", "kept");
  const struct {
    int status;
    std::string cause;
    std::string method;
    std::string path;
    HttpHeaders headers;
    std::string body;
  } cases[] = {
      {400,
       "Content-Range",
       "PUT",
       "/d/f",
       {{"Content-Range", "bytes 0-0/4"}},
       "x"},
      {400, "X-OC-Mtime", "PUT", "/d/f", {{"X-OC-Mtime", "nan"}}, "x"},
      {405, "/d", "PUT", "/d"},
      {409, "no such folder", "PUT", "/e/f"},
      {405, "exists", "MKCOL", "/d/f"},
      {415, "no body", "MKCOL", "/e", {}, "<x/>"},
      {400, "infinity", "DELETE", "/d", {{"Depth", "0"}}},
      {403, "/", "DELETE", "/"},
      {400, "Destination", "MOVE", "/d"},
      {502, "Destination", "MOVE", "/d", {{"Destination", "/elsewhere"}}},
      {502,
       "Destination",
       "MOVE",
       "/d",
       {{"Destination", "http://other.invalid/dav/e"}}},
      {400, "%3F", "MOVE", "/d", {{"Destination", "/dav/e?f"}}},
      {403, "itself", "MOVE", "/d", {{"Destination", "/dav/d/"}}},
      {409, "inside", "MOVE", "/d", {{"Destination", "/dav/d/e"}}},
      {409, "holds", "MOVE", "/d/f", {{"Destination", "/dav/d"}}},
      {400,
       "T or F",
       "COPY",
       "/d",
       {{"Destination", "/dav/e"}, {"Overwrite", "no"}}},
      {403, "propfind-finite-depth", "PROPFIND", "/d"},
      {400, "Depth", "PROPFIND", "/d", {{"Depth", "2"}}},
      {400, "closing )", "DELETE", "/d", {{"If", "(<urn:x>"}}},
      {400, "opening (", "DELETE", "/d", {{"If", "</dav/d>"}}},
      {400, "256 lists", "DELETE", "/d", {{"If", Repeated("(<a:b>)", 257)}}},
      {400, "needs a body", "LOCK", "/d"},
      {400, "Lock-Token", "UNLOCK", "/d"},
  };
  for (const auto& [status, cause, method, path, headers, body] : cases) {
    const HttpResponse response = ann_.Send(method, path, headers, body);
    EXPECT_EQ(response.status, status) << method << " " << response.body;
    EXPECT_THAT(response.body, HasSubstr(cause));
  }
  for (const auto& [cause, xml] : std::map<std::string, std::string>{
           {"not declared", "<y:a/>"},
           {"cannot be", "<a xmlns:x=''/>"},
           {"repeated", "<a xmlns:y='urn:x' x:b='' y:b=''/>"},
           {"is no name", "<x:a:b/>"},
           {"forbids", "<a>&#1;</a>"},
           {"XML forbids", "<a>\xC3</a>"},
           {"mismatch", "<a></b>"},
           {"longer than", "<" + Repeated("a", 513) + "/>"},
           {"nests deeper",
            Repeated("<a>", 100'000) + Repeated("</a>", 100'000)},
           {"more than 4096", Repeated("<a/>", 5000)}}) {
    const HttpResponse response = ann_.Patch("/d", Set("<x:b/>" + xml));
    EXPECT_EQ(response.status, 400) << cause;
    EXPECT_THAT(response.body, HasSubstr(cause));
  }
  EXPECT_THAT(ann_.Send("PROPFIND", "/d/f", {},
                        "<!DOCTYPE p [<!ENTITY e 'e'>]><propfind xmlns='DAV:'>"
                        "<allprop/></propfind>")
                  .body,
              HasSubstr("DTD"));
  EXPECT_THAT(Must(anns_.Stat(At("d"))).properties, IsEmpty());
  EXPECT_EQ(ann_.Get("/d/f"), "kept");
  EXPECT_THAT(ann_.Hrefs("/"), SizeIs(2));
}

TEST_F(DavTest, DeadPropertiesKeepTheirMeaning) {
  ann_.Put("/f", "");
  ASSERT_EQ(ann_.Send("PROPPATCH", "/f", {},
                      "<propertyupdate xmlns='DAV:' xmlns:D='urn:other' "
                      "xmlns:q='urn:q' xmlns:unused='urn:unused'><set>"
                      "<prop xml:lang='de'><D:getetag> q:name<![CDATA[<]]><in/>"
                      "</D:getetag><plain xmlns=''> a&#13;\n</plain>"
                      "<displayname>Mine</displayname></prop></set>"
                      "</propertyupdate>")
                .status,
            207);
  ASSERT_EQ(ann_.Transfer("COPY", "/f", "/g"), 201);
  auto found = ann_.Find("/g", "0",
                         "<getetag xmlns='urn:other'/><plain/><D:displayname/>"
                         "<missing xmlns='urn:x'/>")["/dav/g"];
  EXPECT_THAT(
      found["getetag"],
      AllOf(StartsWith("200 <D:getetag"), HasSubstr("xml:lang=\"de\""),
            HasSubstr("xmlns:D=\"urn:other\""), HasSubstr("xmlns=\"DAV:\""),
            HasSubstr("xmlns:q=\"urn:q\""), Not(HasSubstr("unused")),
            HasSubstr("> q:name&#60;<in></in></D:getetag>")));
  EXPECT_EQ(found["plain"], "200  a\r\n");
  EXPECT_EQ(found["displayname"], "200 Mine");
  EXPECT_EQ(found["missing"], "404 ");
  EXPECT_THAT(ParseMultistatus(ann_.Send(
                  "PROPFIND", "/g", {},
                  "<propfind xmlns='DAV:'><propname/></propfind>"))["/dav/g"],
              AllOf(Contains(Pair("plain", "200 ")),
                    Contains(Pair("getcontentlength", "200 "))));
}

TEST_F(DavTest, APatchIsAllOrNothing) {
  ann_.Put("/f", "");
  const auto outcomes = [&](const std::string& instructions) {
    return ParseMultistatus(ann_.Patch("/f", instructions))["/dav/f"];
  };
  EXPECT_THAT(outcomes(Set("<x:a/><D:getetag/>")),
              ElementsAre(Pair("a", "424 "), Pair("getetag", "403 ")));
  EXPECT_THAT(
      outcomes(
          Set("<x:a/><W:Win32LastModifiedTime>soon</W:Win32LastModifiedTime>")),
      ElementsAre(Pair("Win32LastModifiedTime", "409 "), Pair("a", "424 ")));
  EXPECT_THAT(outcomes(Set("<x:a>" + std::string(70'000, 'a') + "</x:a>") +
                       "<D:remove><D:prop><x:b/></D:prop></D:remove>"),
              ElementsAre(Pair("a", "507 "), Pair("b", "424 ")));
  EXPECT_THAT(Must(anns_.Stat(At("f"))).properties, IsEmpty());
}

TEST_F(LockTest, HoldsForEveryUserOfAShareOnEveryServer) {
  STOA_ASSERT_OK(anns_.MakeFolder(At("desk/team"), {.parents = true}));
  STOA_ASSERT_OK(anns_.ShareWith(At("desk/team"), "bob", ShareAccess::kWrite));
  Running second = StartServer();
  DavClient bob(second.addresses["http"], bob_login_);
  const std::string owner = "/Shared%20with%20me/ann/";
  const std::string file = owner + "team/f";

  const std::string anns = ann_.Lock("/desk");
  EXPECT_EQ(bob.Put(file, "x"), 423);
  EXPECT_EQ(bob.Put(file, "x", If(anns)), 423);
  EXPECT_EQ(bob.Status("LOCK", owner + "team", If(anns)), 412);
  EXPECT_EQ(bob.Status("UNLOCK", owner + "team", {{"Lock-Token", anns}}), 403);
  EXPECT_THAT(bob.Find(owner, "1")["/dav" + owner + "team/"]["lockdiscovery"],
              AllOf(HasSubstr("me &#38; mine"), Not(HasSubstr("desk")),
                    HasSubstr("<D:lockroot><D:href>/dav" + owner + "<")));
  EXPECT_EQ(ann_.Status("UNLOCK", "/desk/team", {{"Lock-Token", anns}}), 204);

  EXPECT_EQ(bob.TryLock(file).status, 201);
  EXPECT_THAT(ann_.TryLock("/desk").body, HasSubstr("locked by bob"));
  EXPECT_EQ(ann_.Status("DELETE", "/desk"), 423);
  EXPECT_EQ(ann_.Transfer("MOVE", "/desk", "/play"), 423);
  const std::string seen =
      ann_.Find("/desk/team", "1")["/dav/desk/team/f"]["lockdiscovery"];
  const std::string bobs = seen.substr(seen.find("urn:uuid:"), 45);
  EXPECT_EQ(ann_.Status("UNLOCK", "/desk/team/f", {{"Lock-Token", bobs}}), 204);
  EXPECT_EQ(bob.Put(file, "x", If(bobs)), 412);
}

TEST_F(LockTest, OfRivalsOnTwoServersOneWins) {
  STOA_ASSERT_OK(anns_.MakeFolder(At("a/b/c/d"), {.parents = true}));
  Running second = StartServer();
  std::vector<DavClient> clients;
  clients.reserve(4);
  for (int i = 0; i < 4; ++i) {
    clients.emplace_back(i % 2 == 0 ? http_ : second.addresses["http"],
                         ann_login_);
  }
  for (int round = 0; round < 10; ++round) {
    std::vector<int> statuses(4);
    std::vector<std::jthread> threads(4);
    for (int i = 0; i < 4; ++i) {
      threads[i] = std::jthread([&, i] {
        statuses[i] =
            clients[i].TryLock(std::string("/a/b/c/d", 2 * i + 2)).status;
      });
    }
    threads.clear();
    EXPECT_THAT(statuses, testing::UnorderedElementsAre(200, 423, 423, 423));
    Pass(absl::Hours(1));
  }
}

TEST_F(LockTest, TimesOutUnlessRefreshed) {
  const std::string token = ann_.Lock("/f", {{"Timeout", "Second-60"}});
  Pass(absl::Seconds(59));
  HttpHeaders refresh = If(token);
  refresh["Timeout"] = "Infinite, Second-4100000000";
  EXPECT_THAT(ann_.Send("LOCK", "/f", refresh).body, HasSubstr("Second-3600"));
  Pass(absl::Seconds(3599));
  EXPECT_EQ(ann_.Put("/f", "x"), 423);
  Pass(absl::Seconds(1));
  EXPECT_EQ(ann_.Status("LOCK", "/f", refresh), 412);
  EXPECT_EQ(ann_.Put("/f", "x"), 204);
}

TEST_F(LockTest, AShallowLockGuardsOnlyAFoldersNames) {
  ann_.Status("MKCOL", "/d");
  ann_.Put("/d/old", "");
  const std::string token = ann_.Lock("/d", {{"Depth", "0"}});
  EXPECT_EQ(ann_.Put("/d/old", "x"), 204);
  EXPECT_EQ(ann_.Put("/d-sibling", "x"), 201);
  EXPECT_EQ(ann_.Put("/d/new", "x"), 423);
  EXPECT_EQ(ann_.TryLock("/d/new").status, 423);
  EXPECT_EQ(ann_.Status("MKCOL", "/d/new"), 423);
  EXPECT_EQ(ann_.Status("DELETE", "/d/old"), 423);
  EXPECT_EQ(ann_.Transfer("COPY", "/d-sibling", "/d/new"), 423);
  EXPECT_EQ(
      ann_.Put("/d/new", "x",
               {{"If", "<" + ann_.http().url() + "/dav/d/> (" + token + ")"}}),
      201);
}

TEST_F(LockTest, SharedLocksAdmitEachHolderAndEndWithTheirFile) {
  ann_.Status("MKCOL", "/d");
  const std::string first = ann_.Lock("/d/f", {}, "shared");
  const std::string second = ann_.Lock("/d/f", {}, "shared");
  const std::string other = ann_.Lock("/d/g");
  EXPECT_EQ(ann_.TryLock("/d/f").status, 423);
  EXPECT_EQ(ann_.Put("/d/f", "x"), 423);
  EXPECT_EQ(ann_.Put("/d/f", "x", If(first)), 204);
  const std::string one = "</dav/d/f> (" + second + ")";
  EXPECT_EQ(ann_.Transfer("MOVE", "/d", "/e", {{"If", one}}), 423);
  EXPECT_EQ(ann_.Transfer("MOVE", "/d", "/e",
                          {{"If", one + " </dav/d/g> (" + other + ")"}}),
            201);
  EXPECT_EQ(ann_.Transfer("COPY", "/e", "/d"), 201);
  EXPECT_EQ(ann_.Status("DELETE", "/e/f", {}), 204);
  EXPECT_EQ(ann_.Status("DELETE", "/d/f", If(ann_.Lock("/d/f"))), 204);
  EXPECT_EQ(ann_.Put("/d/f", "x"), 201);
}

TEST_F(LockTest, AHomeHasRoomForOnlySoMany) {
  const std::string body =
      "<lockinfo "
      "xmlns='DAV:'><lockscope><shared/></lockscope><locktype><write/>"
      "</locktype><owner>" +
      std::string(4000, 'o') + "</owner></lockinfo>";
  const std::string token = ann_.Lock("/g");
  // Long paths fill it with few writes.
  const std::string folder = Repeated("/" + std::string(250, 'n'), 100);
  STOA_ASSERT_OK(anns_.MakeFolder(At(folder), {.parents = true}));
  int granted = 0;
  while (granted < 100 && ann_.Status("LOCK", folder, {}, body) == 200)
    ++granted;
  EXPECT_EQ(granted, 35);
  EXPECT_EQ(ann_.Status("LOCK", folder, {}, body), 507);
  EXPECT_EQ(bob_.TryLock("/f").status, 201);
  EXPECT_EQ(ann_.Status("UNLOCK", "/g", {{"Lock-Token", token}}), 204);
}

}  // namespace
}  // namespace stoa::fsstore
