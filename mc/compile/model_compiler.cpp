#include "model_compiler.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <future>
#include <map>

#include "../../kernels/work/variants.hpp"
#include "../run/engine.hpp"
#include "../settings/names.hpp"
#include "../system/process.hpp"
#include "../system/text_file.hpp"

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

Variant variant_for(const Options& options) {
  Variant variant{engine_for(options.generator, options.seeding == Seeding::subsequence)};
  if (options.antithetic) variant.features |= Variant::antithetic;
  if (options.control) variant.features |= Variant::controls;
  if (options.covariance) variant.features |= Variant::covariance;
  if (options.histogram || !options.quantiles.empty()) variant.features |= Variant::histograms;
  return variant;
}

/// The library stays loaded until the program ends, since kernels and std::function objects point into it.
void* entry_of(const Compiled& compiled) {
  void* library = dlopen(compiled.library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "mcsim_entry") : nullptr;
  if (entry == nullptr) throw Error(std::string("cannot load the compiled model: ") + dlerror());
  return entry;
}

}  // namespace

fs::path header_folder(const fs::path& built_from) {
  std::error_code error;
  const fs::path installed = fs::read_symlink("/proc/self/exe", error).parent_path().parent_path() / "include/mcsim";
  return fs::exists(installed / "mc/mc.hpp", error) ? installed : built_from;
}

ModelCompiler::ModelCompiler(Source source, fs::path headers, const Options& options, bool traced)
    : headers_(std::move(headers)), variant_(variant_for(options)) {
  if (!fs::exists(headers_ / "mc/mc.hpp"))
    throw Error("mcsim's headers are needed to compile a model, and are not in " + headers_.string());
  std::string ignored;
  std::set<int> architectures;
  for (const int device : choose_devices(options, true, ignored)) architectures.insert(cuda_architecture(device));
  if (!architectures.empty()) {
    if (choose_gpu_compiler(source, architectures)) return;
    why_cpu_ = "nvcc, which compiles this model for the GPU, was not found; put it on PATH or set MCSIM_NVCC";
    if (source == Source::generated && nvrtc_major_version() > 0)
      why_cpu_ += fmt::format(". Or name a libnvrtc.so.{} in MCSIM_NVRTC", nvrtc_major_version());
    if (options.backend == Backend::cuda) throw Error(why_cpu_);
  }
  choose_cpu_compiler(source, traced);
}

bool ModelCompiler::choose_gpu_compiler(Source source, const std::set<int>& architectures) {
  // NVRTC makes code for one architecture.
  architecture_ = *architectures.begin();
  if (source == Source::generated && architectures.size() == 1) nvrtc_ = Nvrtc::find();
  if (nvrtc_ != nullptr) return true;
  const fs::path nvcc =
      find_compiler("MCSIM_NVCC", {"nvcc", environment("CUDA_HOME") + "/bin/nvcc", "/usr/local/cuda/bin/nvcc"});
  if (nvcc.empty()) return false;
  command_ = {nvcc, "-std=c++20", "-O1", "-shared", "-Xcompiler=-fPIC,-fvisibility=hidden,-Werror=return-type"};
  for (const int number : architectures)
    command_.push_back(fmt::format("--generate-code=arch=compute_{0},code=sm_{0}", number));
  build_ = build_gpu_job + build_job_unit * variant_.code();
  return true;
}

void ModelCompiler::choose_cpu_compiler(Source source, bool traced) {
  const fs::path compiler = find_compiler("MCSIM_CXX", {environment("CXX"), "g++", "c++", "clang++"});
  if (compiler.empty())
    throw Error("this model needs a C++ compiler, and g++ was not found; install it or set MCSIM_CXX");
  command_ = {
      compiler, "-std=c++20",         "-O2", "-ffp-contract=off", "-Wno-psabi", "-Werror=return-type", "-shared",
      "-fPIC",  "-fvisibility=hidden"};
  const Isa isa = best_isa();
  build_ = isa == Isa::avx512 ? build_avx512 : isa == Isa::avx2 ? build_avx2 : build_portable;
  // What is not inlined into a kernel then has the kernel's instructions too.
  if (isa == Isa::avx2) command_.emplace_back("-mavx2");
  if (isa == Isa::avx512) command_.insert(command_.end(), {"-mavx512f", "-mavx512dq", "-mavx512bw", "-mavx512vl"});
  if (traced) {
    build_ |= build_traced;
    command_.emplace_back("-DMC_CHECK_INDICES");
  } else if (source == Source::generated) {
    command_.insert(command_.end(), {"-DMC_STANDALONE", "-nostdinc", "-fno-math-errno"});
  }
}

Compiled ModelCompiler::compile(const std::string& source) const {
  return compile_cached({command_, source, (build_ & build_gpu_job) != 0 ? "entry.cu" : "entry.cpp", headers_});
}

const KernelTable& ModelCompiler::load(const GeneratedSampler& sampler) const {
  if (nvrtc_ != nullptr) return load_with_nvrtc(sampler);
  const Compiled compiled = compile(fmt::format(R"(#include <mc/model/instantiate.hpp>
{}
extern "C" __attribute__((visibility("default"))) const mc::detail::KernelTable* mcsim_entry() {{
  return &mc::detail::kernel_table<Sampler, Real, {}U>();
}}
)",
                                                sampler_source(sampler), build_));
  return *reinterpret_cast<const KernelTable* (*)()>(entry_of(compiled))();
}

const KernelTable& ModelCompiler::load_with_nvrtc(const GeneratedSampler& sampler) const {
  struct Loaded {
    KernelTable table;
    std::string compiler;
    std::vector<std::string> cubins;
  };
  // What is loaded stays until the program ends, and is loaded once.
  static auto& all = *new std::map<std::string, Loaded>;
  static std::mutex lock;
  const std::lock_guard guard(lock);
  const std::string target = fmt::format("{} sm_{}\n", nvrtc_->name(), architecture_);
  const std::string key = target + kernel_source(sampler, variant_);
  if (const auto found = all.find(key); found != all.end() && found->second.table.has_gpu_code())
    return found->second.table;

  const VariantList variants = job_variants(sampler.facts, variant_);
  std::vector<std::future<std::string>> cubins;
  cubins.reserve(variants.size);
  for (u32 i = 0; i < variants.size; ++i) {
    cubins.push_back(std::async(std::launch::async, [&, source = kernel_source(sampler, variants.item[i])] {
      return make_cached(target + source, headers_, [&] { return nvrtc_->compile(source, headers_, architecture_); });
    }));
  }
  Loaded& loaded = all[key];
  loaded.compiler = nvrtc_->name();
  loaded.cubins.clear();
  for (auto& cubin : cubins) loaded.cubins.push_back(cubin.get());
  KernelTable table{sampler.facts, loaded.compiler.c_str()};
  for (u32 i = 0; i < variants.size; ++i) load_cubin(loaded.cubins[i], variants.item[i], table);
  return loaded.table = table;
}

LoadedModel ModelCompiler::load_file(const fs::path& path, bool single) const {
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
  const Compiled compiled = compile(fmt::format(R"(#include <mc/model_list.hpp>
#include "{}"
extern "C" __attribute__((visibility("default"))) void mcsim_entry(mc::detail::Instance (**make)()) {{
  *make = [] {{ return mc::detail::default_instance<{}, {}U, Model>(); }};  // a model file must define Model
}}
)",
                                                name, single ? "float" : "double", build_));
  LoadedModel loaded;
  reinterpret_cast<void (*)(Instance(**)())>(entry_of(compiled))(&loaded.make);

  // The user's files are those outside the system's, the compiler's and mcsim's own folders.
  const fs::path toolkit = fs::canonical(command_.front()).parent_path().parent_path();
  for (const fs::path& input : compiled.inputs) {
    const bool own = input == name;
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

}  // namespace mc::detail
