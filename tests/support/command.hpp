// Tests that use the mcsim program as people do.
#pragma once

#include <nlohmann/json.hpp>

#include "folder.hpp"
#include "simulate.hpp"

namespace test {

using Json = nlohmann::ordered_json;

inline testing::AssertionResult ends(const Ended& ended, int status, const std::string& message = "") {
  if (ended.status == status && ended.err.find(message) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << ended.status << "\n" << ended.out.substr(0, 1000) << ended.err;
}

/// What a line prints as JSON. It must end with this status.
inline Json json_of(const Folder& folder, const std::string& line, int status = 0) {
  const Ended ended = folder.shell(line + " --json");
  EXPECT_TRUE(ends(ended, status)) << line;
  return Json::parse(ended.out);
}

/// Its points as text, which is equal only if every bit is.
inline std::string bits_of(const Folder& folder, const std::string& line, int status = 0) {
  return json_of(folder, line, status).at("points").dump();
}

}  // namespace test
