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

inline bool has_mpi() {
  return exists(std::filesystem::path(program()).parent_path() / "../lib/mcsim/libmcsim_mpi.so");
}

inline bool has_open_mpi() { return Folder().shell("mpirun --version | grep -q 'Open MPI'").status == 0; }

/// The start of a line that runs so many ranks, however few cores there are. MPICH needs no telling.
inline std::string mpirun(int ranks) {
  return (has_open_mpi()
              ? "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun --oversubscribe --bind-to none -n "
              : "mpirun -n ") +
         std::to_string(ranks);
}

/// It reads the result file, since Open MPI 5.0 can move part of a long line from standard output to standard error.
inline std::string bits_of_two_ranks(const Folder& folder, const std::string& line) {
  EXPECT_TRUE(ends(folder.shell(mpirun(2) + " " + line + " -o ranks.h5"), 0)) << line;
  return bits_of(folder, "mcsim show ranks.h5");
}

inline Json points_of(const Outcome& outcome) { return Json::parse("{" + outcome.bits).at("points"); }

inline void expect_near(double found, double expected, double rounding, const std::string& where) {
  EXPECT_NEAR(found, expected, rounding * std::abs(expected) + 1e-12) << where;
}

/// How far two results of the same draws may differ: real numbers by a share, and a histogram's counts by so many.
struct Rounding {
  double share;
  int counts = 0;
};

/// `found` may have more fields.
inline void expect_alike(const Json& found, const Json& expected, const Rounding& rounding, const std::string& where) {
  if (expected.is_object()) {
    for (const auto& [key, value] : expected.items()) {
      ASSERT_TRUE(found.contains(key)) << where << " lost " << key;
      expect_alike(found[key], value, rounding, std::string(where).append(".").append(key));
    }
  } else if (expected.is_array()) {
    ASSERT_EQ(found.size(), expected.size()) << where;
    for (std::size_t i = 0; i < expected.size(); ++i) expect_alike(found[i], expected[i], rounding, where);
  } else if (expected.is_number_float()) {
    expect_near(found, expected, rounding.share, where);
  } else if (where.ends_with(".counts")) {
    EXPECT_NEAR(found, expected, rounding.counts) << where;
  } else {
    EXPECT_EQ(found, expected) << where;
  }
}

}  // namespace test
