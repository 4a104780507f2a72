// The configs of this folder's model files, and of the examples.
#pragma once

#include "../../mc/system/text_file.hpp"
#include "../support/command.hpp"

namespace test {

inline std::string chain_file(const std::string& name) { return MCSIM_SOURCE "/tests/chains/" + name + ".hpp"; }

/// As a config's text.
inline std::string chain_example(const std::string& name) {
  const std::string path = MCSIM_SOURCE "/configs/" + name;
  std::string text = mc::detail::read_text_file(path + ".toml", 1 << 20);
  return text.replace(text.find(name + ".hpp"), name.size(), path);
}

/// The estimate agrees with the truth, and has no doubt.
inline testing::AssertionResult sound(const mc::Estimate& estimate, double truth) {
  if (!estimate.doubts.empty()) return testing::AssertionFailure() << "it has the doubt " << estimate.doubts.front();
  return agrees(estimate, truth);
}

}  // namespace test
