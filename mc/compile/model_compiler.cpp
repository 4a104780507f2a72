#include "model_compiler.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <set>

#include "../run/engine.hpp"
#include "../settings/names.hpp"
#include "../system/process.hpp"
#include "../system/text_file.hpp"
#include "cache.hpp"

namespace mc::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_source_bytes = std::size_t{16} << 20;

/// The program that `variable` names, or else the first of the usual ones.
fs::path find_compiler(const char* variable, const std::vector<std::string>& usual) {
  const std::string named = environment(variable);
  fs::path found = find_program(named.empty() ? usual : std::vector{named});
  if (found.empty() && !named.empty())
    throw Error(fmt::format("the compiler {} that {} names was not found", named, variable));
  return found;
}

bool inside(const fs::path& path, const fs::path& folder) {
  return !fs::weakly_canonical(path).lexically_relative(fs::weakly_canonical(folder)).string().starts_with("..");
}

}  // namespace

fs::path header_folder(const fs::path& built_from) {
  std::error_code error;
  const fs::path installed = fs::read_symlink("/proc/self/exe", error).parent_path().parent_path() / "include/mcsim";
  return fs::exists(installed / "mc/mc.hpp", error) ? installed : built_from;
}

ModelCompiler::ModelCompiler(fs::path headers, const Options& options, bool single, bool traced)
    : headers_(std::move(headers)), single_(single) {
  if (!fs::exists(headers_ / "mc/mc.hpp"))
    throw Error("mcsim's headers are needed to compile a model, and are not in " + headers_.string());
  std::string ignored;
  std::set<int> architectures;
  for (const int device : choose_devices(options, true, ignored)) architectures.insert(cuda_architecture(device));
  if (!architectures.empty()) {
    const fs::path nvcc =
        find_compiler("MCSIM_NVCC", {"nvcc", environment("CUDA_HOME") + "/bin/nvcc", "/usr/local/cuda/bin/nvcc"});
    if (!nvcc.empty()) {
      command_ = {nvcc, "-std=c++20", "-O1", "-shared", "-Xcompiler=-fPIC,-fvisibility=hidden,-Werror=return-type"};
      for (const int number : architectures)
        command_.push_back(fmt::format("--generate-code=arch=compute_{0},code=sm_{0}", number));
      build_ = build_record;
      if (options.generator == Generator::xorwow) build_ |= build_xorwow;
      if (options.generator == Generator::philox)
        build_ |= options.seeding == Seeding::seed ? build_philox_by_seed : build_philox;
      return;
    }
    why_cpu_ = "nvcc, which compiles this model for the GPU, was not found; put it on PATH or set MCSIM_NVCC";
    if (options.backend == Backend::cuda) throw Error(why_cpu_);
  }
  const fs::path compiler = find_compiler("MCSIM_CXX", {environment("CXX"), "g++", "c++", "clang++"});
  if (compiler.empty())
    throw Error("this model needs a C++ compiler, and g++ was not found; install it or set MCSIM_CXX");
  command_ = {compiler,     "-std=c++20", "-O2",   "-ffp-contract=off",
              "-Wno-psabi", "-shared",    "-fPIC", "-fvisibility=hidden"};
  const Isa isa = best_isa();
  build_ = isa == Isa::avx512 ? build_avx512 : isa == Isa::avx2 ? build_avx2 : build_portable;
  command_.emplace_back("-Werror=return-type");
  if (!traced) return;
  build_ |= build_traced;
  command_.emplace_back("-DMC_CHECK_INDICES");
}

LoadedModel ModelCompiler::load(const std::string& definition) const {
  const std::string source = fmt::format(R"(#include <mc/model_list.hpp>
{}
extern "C" __attribute__((visibility("default"))) void mcsim_entry(mc::detail::Instance (**make)()) {{
  *make = [] {{ return mc::detail::default_instance<{}, {}U, Model>(); }};  // a model file must define Model
}}
)",
                                         definition, single_ ? "float" : "double", build_);
  const Compiled compiled =
      compile_cached({command_, source, (build_ & build_record) != 0 ? "entry.cu" : "entry.cpp", headers_});
  // It stays loaded until the program ends, since kernels and std::function objects point into it.
  void* library = dlopen(compiled.library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "mcsim_entry") : nullptr;
  if (entry == nullptr) throw Error(std::string("cannot load the compiled model: ") + dlerror());
  LoadedModel loaded;
  reinterpret_cast<void (*)(Instance(**)())>(entry)(&loaded.make);

  // The user's files are those outside the system's, the compiler's and mcsim's own folders.
  const fs::path toolkit = fs::canonical(command_.front()).parent_path().parent_path();
  for (const fs::path& input : compiled.inputs) {
    const bool own = definition.find('"' + input.string() + '"') != std::string::npos;
    if (!own && (input.string().starts_with("/usr/") || input.string().find("/include/") != std::string::npos) &&
        (inside(input, "/usr") || inside(input, toolkit))) {
      continue;
    }
    if (!own &&
        (inside(input, headers_ / "mc") || inside(input, headers_ / "rng") || inside(input, headers_ / "kernels")))
      continue;
    loaded.source += (own ? "" : "// " + input.filename().string() + "\n") + read_text_file(input, most_source_bytes);
  }
  return loaded;
}

LoadedModel ModelCompiler::load_file(const fs::path& path) const {
  try {
    read_text_file(path, most_source_bytes);
  } catch (const InputError& error) {
    throw InputError("model", error.what());
  }
  const std::string name = fs::canonical(path);
  if (name.find_first_of("\"\\\n\r") != std::string::npos) {
    throw InputError(
        "model", in_quotes(name) + " cannot be included: move it to a path without quotes, backslashes or line breaks");
  }
  return load("#include \"" + name + "\"");
}

}  // namespace mc::detail
