// What the process may know of the CPU.
#include <sched.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <thread>

#include "../work/executor.hpp"

namespace mc::detail {

namespace {

/// One group's quota is so many microseconds in each period. With none it says "max", or in version 1, -1.
double quota_of_group(const std::filesystem::path& group, bool version_2) {
  double quota = 0, period = 0;
  if (version_2) {
    std::ifstream(group / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : infinity;
}

}  // namespace

double cpu_quota(const std::string& root) {
  double least = infinity;
  // A line is NUMBER:CONTROLLERS:PATH. Version 2 names no controllers, and version 1 has a mount for each list of them.
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string number, controllers, path;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    // Every ancestor's quota holds too. A container may see its own group as the mount itself.
    std::filesystem::path group = root + "/sys/fs/cgroup/" + controllers;
    least = std::min(least, quota_of_group(group, controllers.empty()));
    for (const std::filesystem::path& name : std::filesystem::path(path).relative_path())
      least = std::min(least, quota_of_group(group /= name, controllers.empty()));
  }
  return least;
}

int usable_cores() {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : static_cast<int>(std::thread::hardware_concurrency());
  static const double quota = std::ceil(cpu_quota(""));
  return static_cast<int>(std::max(std::min<double>(cores, quota), 1.0));
}

Facts cpu_facts() {
  static const std::string name = [] {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
      if (line.starts_with("model name") && line.find(": ") != std::string::npos)
        return line.substr(line.find(": ") + 2);
    }
    return std::string("CPU");
  }();
  return {{"device", name}, {"usable cores", std::to_string(usable_cores())}, {"instruction set", name_of(best_isa())}};
}

}  // namespace mc::detail
