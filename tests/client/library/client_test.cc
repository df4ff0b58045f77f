// The C++ client against the built program. tests/stubs/cpp_test.py adds restarts under load.
#include "ingot/client.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "tests/client/cli/program_test.h"

namespace ingot::client {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

v1::Entity Note(int id, const std::string& text = "hello") {
  v1::Entity entity;
  entity.set_id(absl::StrCat(id));
  (*entity.mutable_fields())["text"].set_text(text);
  return entity;
}

class LibraryTest : public cli::ProgramTest {
 protected:
  void SetUp() override {
    folder_.Write("model.yaml", "{domain: note, sources: [crm], fields: {text: text}}");
    Ok("--data data apply model.yaml");
    Serve();
    hub_.emplace(address_, absl::Milliseconds(100));
    settings_.set_domain("note");
    settings_.set_source("crm");
  }

  void Serve() {
    folder_.Write("serve.out", "");
    server_.emplace(
        folder_, "serve",
        "--data data serve --log-level error --http off --listen " + address_ + " 2>&1");
    const std::string said = cli::AwaitLine(folder_, "serve.out");
    const size_t start = said.find("127.0.0.1:");
    ASSERT_NE(start, std::string::npos) << said;
    address_ = said.substr(start, said.find_first_of(", \n", start) - start);
  }

  Writer NewWriter() {
    return {*hub_, settings_, [this](const v1::Entity&, const v1::EntityResult& result) {
              outcomes_.push_back(result.outcome());
            }};
  }

  std::string address_ = "127.0.0.1:0";
  std::optional<cli::Process> server_;
  std::optional<Client> hub_;
  v1::IncorporateRequest settings_;
  std::vector<v1::Outcome> outcomes_;
};

TEST_F(LibraryTest, RequestsWithoutIdsDoNotShareOne) {
  *settings_.add_entities() = Note(1);
  EXPECT_EQ(hub_->Incorporate(settings_).value().results(0).outcome(), v1::OUTCOME_CREATED);
  EXPECT_EQ(hub_->Incorporate(settings_).value().results(0).outcome(), v1::OUTCOME_UNCHANGED);
}

TEST_F(LibraryTest, ALoadRepeatedUnderItsStemGetsTheFirstAnswers) {
  for (const char* stem : {"monday", "monday", "", ""}) {
    settings_.set_request_id(stem);
    Writer writer = NewWriter();
    ASSERT_TRUE(writer.Add(Note(1)).ok());
    ASSERT_TRUE(writer.Flush().ok());
  }
  EXPECT_THAT(outcomes_, ElementsAre(v1::OUTCOME_CREATED, v1::OUTCOME_CREATED,
                                     v1::OUTCOME_UNCHANGED, v1::OUTCOME_UNCHANGED));
}

TEST_F(LibraryTest, AWriterThatGaveUpGoesOnLater) {
  Writer writer = NewWriter();
  ASSERT_TRUE(writer.Add(Note(1)).ok());
  server_.reset();
  const absl::Status down = writer.Flush();
  EXPECT_TRUE(absl::IsUnavailable(down)) << down;
  EXPECT_THAT(std::string(down.message()), HasSubstr(address_));
  EXPECT_TRUE(absl::IsUnavailable(writer.Add(Note(2))));

  Serve();
  EXPECT_TRUE(writer.Flush().ok());
  EXPECT_THAT(outcomes_, ElementsAre(v1::OUTCOME_CREATED));
  EXPECT_TRUE(hub_->GetRecord("note", "crm:1").ok());
  EXPECT_TRUE(absl::IsNotFound(hub_->GetRecord("note", "crm:2").status()));
}

TEST_F(LibraryTest, LargeEntitiesMakeShortBatches) {
  Writer writer = NewWriter();
  EXPECT_TRUE(absl::IsInvalidArgument(writer.Add(Note(0, std::string(limits::kRowBytes, 'x')))));
  constexpr size_t kBytes = limits::kEntityBytes / 2;
  constexpr int kCount = limits::kMessageBytes / kBytes + 1;
  for (int id = 0; id < kCount; ++id) {
    ASSERT_TRUE(writer.Add(Note(id, std::string(kBytes, 'x'))).ok());
  }
  EXPECT_TRUE(writer.Flush().ok());
  EXPECT_EQ(outcomes_.size(), kCount);
  EXPECT_THAT(outcomes_, Each(v1::OUTCOME_CREATED));
}

TEST_F(LibraryTest, ARefusalIsNotTakenForAnOutage) {
  settings_.set_domain("memo");
  Writer lost = NewWriter();
  ASSERT_TRUE(lost.Add(Note(1)).ok());
  EXPECT_TRUE(absl::IsNotFound(lost.Flush()));

  settings_.set_domain("note");
  Writer garbled = NewWriter();
  ASSERT_TRUE(garbled.Add(Note(1, "\xff")).ok());
  EXPECT_THAT(garbled.Flush().ToString(), HasSubstr("UTF-8"));
  EXPECT_THAT(outcomes_, testing::IsEmpty());
}

TEST_F(LibraryTest, AWriterRefusesADryRun) {
  settings_.set_dry_run(true);
  EXPECT_THAT(NewWriter().Add(Note(1)).ToString(), HasSubstr("dry_run"));
}

}  // namespace
}  // namespace ingot::client
