// A GPU that the build or the toolkit has no machine code for. Stand-ins make the GPU at hand seem to be one.
#include "../support/command.hpp"

namespace test {
namespace {

class UnknownGpu : public testing::Test {
 protected:
  void SetUp() override {
    require_gpu();
    folder.write("m.hpp", "struct Model { MC_HD double operator()(auto& s) const { return s.uniform(); } };");
    folder.write("a.toml", "model = 'm.hpp'");
  }

  /// Runs the model with an nvcc that says it knows only this architecture.
  [[nodiscard]] std::string with_toolkit_for(const std::string& architecture) const {
    folder.write("stand-in",
                 "#!/bin/sh\n[ $1 = --list-gpu-arch ] && echo compute_" + architecture + " || exec nvcc \"$@\"");
    return "chmod +x stand-in; MCSIM_NVCC=$PWD/stand-in mcsim run a.toml";
  }

  Folder folder;
};

TEST_F(UnknownGpu, AnOlderToolkitGivesItPtx) {
  if (folder.shell("nvcc --version").status != 0) GTEST_SKIP() << "needs nvcc";
  const Json result = json_of(folder, with_toolkit_for("75"));
  EXPECT_EQ(result["backend"], "cuda");
  EXPECT_TRUE(result["points"].dump() == bits_of(folder, "mcsim run a.toml"));
}

TEST_F(UnknownGpu, ANewerToolkitLeavesItForTheCpuAndSaysWhy) {
  EXPECT_TRUE(ends(folder.shell(with_toolkit_for("990")), 0, "running on the CPU"));
  EXPECT_TRUE(ends(folder.shell(with_toolkit_for("990") + " --set run.backend=cuda"), 1, "too new for this GPU"));
}

TEST_F(UnknownGpu, ABuildWithoutCodeForItUsesTheCpuAndSaysWhy) {
  const std::string line =
      "CUDA_FORCE_PTX_JIT=1 CUDA_DISABLE_PTX_JIT=1 CUDA_CACHE_DISABLE=1 mcsim run a.toml --set model=pi";
  EXPECT_TRUE(
      ends(folder.shell(line), 0, "running on the CPU: mcsim has no code that this GPU and its driver can load"));
  EXPECT_TRUE(ends(folder.shell(line + " --set run.backend=cuda"), 2, "CMAKE_CUDA_ARCHITECTURES"));
}

}  // namespace
}  // namespace test
