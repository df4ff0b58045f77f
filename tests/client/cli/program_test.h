// A test that runs `ingot` in a folder of its own.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/client/cli/process.h"

namespace ingot::cli {

class ProgramTest : public testing::Test {
 protected:
  Ended Ingot(const std::string& words, const std::string& input = "") {
    Process process(folder_, "run", words);
    process.Type(input);
    process.CloseInput();
    return process.Wait();
  }

  std::string Ok(const std::string& words, const std::string& input = "") {
    const Ended ended = Ingot(words, input);
    EXPECT_EQ(ended.status, 0) << words << ": " << ended.err;
    return ended.out;
  }

  void ExpectFailure(const std::string& words, int status, const std::string& message) {
    const Ended ended = Ingot(words);
    EXPECT_EQ(ended.status, status) << words;
    EXPECT_THAT(ended.err, testing::HasSubstr(message)) << words;
  }

  TempFolder folder_;
};

}  // namespace ingot::cli
