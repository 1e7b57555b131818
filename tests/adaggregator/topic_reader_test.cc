#include "adaggregator/events/topic_reader.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>

#include "apps/subprocess.h"
#include "apps/testing/status.h"
#include "apps/testing/temp_folder.h"

namespace stoa::ads {
namespace {

using test::Must;
using testing::HasSubstr;

constexpr char kProto[] = R"(
  syntax = "proto3";
  package ads;
  import "google/protobuf/timestamp.proto";
  message Event {
    enum Kind { IMPRESSION = 0; CLICK = 1; SALE = 2; }
    message Ad { uint64 campaign_id = 1; }
    Ad ad = 1;
    Kind type = 2;
    google.protobuf.Timestamp time = 3;
    repeated string tags = 4;
    string name = 5;
    double seconds = 6;
  })";

class TopicReaderTest : public testing::Test {
 protected:
  TopicReaderTest() {
    std::ofstream(folder_ / "ads.proto") << kProto;
    Protoc({"--include_imports", "--descriptor_set_out=ads.desc"});
  }

  std::string Protoc(std::vector<std::string> command,
                     std::string input = "") const {
    command.insert(command.begin(), {"protoc", "ads.proto"});
    const apps::Finished run = Must(apps::Subprocess::Run(
        command, {.input = std::move(input), .folder = folder_.path()}));
    EXPECT_EQ(run.exit_code, 0) << run.err;
    return run.out;
  }

  std::string Encode(const std::string& text) const {
    return Protoc({"--encode=ads.Event"}, text);
  }

  // The event, or the error of the record or the options.
  std::string Read(const std::string& record) const {
    auto reader = TopicReader::Create(topics_, mapping_);
    const absl::StatusOr<Event> event =
        reader.ok() ? reader->Read({record, "t"}) : reader.status();
    if (!event.ok()) return std::string(event.status().message());
    if (!event->counts()) return "ignored " + event->ignored_type;
    return absl::StrCat(event->campaign,
                        event->click ? " click " : " impression ", event->time);
  }

  test::TempFolder folder_;
  TopicOptions topics_ = {{"t"}, folder_ / "ads.desc", {"ads.Event"}};
  MappingOptions mapping_ = {.campaign_field = "ad.campaignId"};
  const std::string time_ = " time { seconds: 1700000000 nanos: 5 }";
};

TEST_F(TopicReaderTest, ReadsProtobufByItsDescriptors) {
  EXPECT_EQ(Read(Encode("ad { campaign_id: 7 } type: CLICK" + time_)),
            "7 click 1700000000");
  // proto3 sends neither of these zeros.
  EXPECT_EQ(Read(Encode("ad { campaign_id: 0 } type: IMPRESSION" + time_)),
            "0 impression 1700000000");
  EXPECT_EQ(Read(Encode("type: SALE")), "ignored SALE");
  EXPECT_THAT(Read(Encode(time_)), HasSubstr("'ad.campaignId' is missing"));
  EXPECT_THAT(Read("{}"), HasSubstr("is not a Protobuf message ads.Event"));
  mapping_ = {.campaign_field = "name", .time_field = "seconds"};
  topics_.messages = {"Other", "t=Event"};
  EXPECT_EQ(Read(Encode("name: 'é' seconds: 1700000001.5")),
            "é impression 1700000001");
}

TEST_F(TopicReaderTest, PassesOverASchemaRegistrysHeader) {
  const std::string header("\0\0\0\0\x2A", 5);
  const std::string event = Encode("ad { campaign_id: 7 }" + time_);
  EXPECT_EQ(Read(header + '\0' + event), "7 impression 1700000000");
  EXPECT_EQ(Read(header + "\x04\x02\x06" + event), "7 impression 1700000000");
  topics_ = {{"t=click"}};
  EXPECT_EQ(Read(header + R"({"ad":{"campaign_id":7},"time":1700000000})"),
            "7 click 1700000000");
}

TEST_F(TopicReaderTest, TheFutureIsJudgedByTheRecordsOwnTimestamp) {
  TopicReader reader =
      Must(TopicReader::Create({{"t=click"}}, {.campaign = "a"}));
  const auto read_at = [&reader](int64_t seconds) {
    return reader.Read(
        {R"({"time":1700000000})", "t", absl::FromUnixSeconds(seconds)});
  };
  STOA_EXPECT_OK(read_at(1'690'000'000));
  STOA_EXPECT_ERROR(read_at(1'600'000'000), kInvalidArgument, "a year ahead");
}

TEST_F(TopicReaderTest, NamesWhatIsWrongWithTheOptions) {
  for (const auto& [field, problem] :
       {std::pair("ad.id",
                  "ads.Event.Ad has no field 'id'; it has campaign_id"),
        {"ad", "is a message"},
        {"tags", "is repeated"},
        {"name.x", "no message"}}) {
    mapping_.campaign_field = field;
    EXPECT_THAT(Read(""), HasSubstr(problem));
  }
  topics_.messages = {"Click"};
  EXPECT_THAT(Read(""), HasSubstr("ads.proto has ads.Event"));
  Protoc({"--descriptor_set_out=ads.desc"});
  EXPECT_THAT(Read(""), HasSubstr("--include_imports"));
  topics_.descriptor_set = folder_ / "ads.proto";
  EXPECT_THAT(Read(""), HasSubstr("not a descriptor set"));
  topics_.messages.clear();
  EXPECT_THAT(Read(""), HasSubstr("needs both"));
  topics_ = {{"t=view"}};
  EXPECT_THAT(Read(""), HasSubstr("T=impression or T=click"));
}

}  // namespace
}  // namespace stoa::ads
