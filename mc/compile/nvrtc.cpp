#include "nvrtc.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "../../kernels/sampler/pick_freeze.hpp"
#include "../../kernels/sampler/tempered.hpp"
#include "../../kernels/sampler/weighted.hpp"
#include "../../kernels/work/executor.hpp"
#include "../system/process.hpp"
#include "cache.hpp"

namespace mc::detail {

std::shared_ptr<const Nvrtc> Nvrtc::find() {
  if (nvrtc_major_version() == 0) return nullptr;
  // It is opened only when a sampler is generated, since it is large. It stays open until the program ends.
  const std::string named = environment("MCSIM_NVRTC"), file = fmt::format("libnvrtc.so.{}", nvrtc_major_version());
  const std::vector<std::string> usual{file, environment("CUDA_HOME") + "/lib64/" + file,
                                       "/usr/local/cuda/lib64/" + file};
  for (const std::string& path : named.empty() ? usual : std::vector{named}) {
    if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return std::make_shared<Nvrtc>(library);
  }
  if (!named.empty()) throw Error(std::string("the library that MCSIM_NVRTC names cannot be loaded: ") + dlerror());
  return nullptr;
}

/// Every function of nvrtc.h that is used here returns an nvrtcResult, which is 0 for success.
template <class... Arguments>
int Nvrtc::call(const char* function, Arguments... arguments) const {
  void* address = dlsym(library_, function);
  if (address == nullptr) throw Error(fmt::format("the NVRTC library has no {}", function));
  return reinterpret_cast<int (*)(Arguments...)>(address)(arguments...);
}

Nvrtc::Nvrtc(void* library) : library_(library) {
  int major = 0, minor = 0;
  call("nvrtcVersion", &major, &minor);
  name_ = fmt::format("NVRTC {}.{}", major, minor);
  int count = 0;
  call("nvrtcGetNumSupportedArchs", &count);
  architectures_.resize(count);
  call("nvrtcGetSupportedArchs", architectures_.data());
}

int nearest_architecture(const std::vector<int>& known, int architecture) {
  int nearest = 0;
  for (const int one : known) {
    if (one <= architecture) nearest = std::max(nearest, one);
  }
  return nearest;
}

std::vector<std::string> Nvrtc::flags(int architecture, Arithmetic arithmetic) const {
  const int nearest = nearest_architecture(architectures_, architecture);
  std::vector<std::string> words{"-std=c++20", "-default-device", "-DMC_STANDALONE",
                                 fmt::format("-arch={}_{}", nearest == architecture ? "sm" : "compute", nearest)};
  if (arithmetic == Arithmetic::portable) words.insert(words.end(), {"-DMC_PORTABLE", "--fmad=false"});
  return words;
}

std::string Nvrtc::compile(const std::string& source, const std::filesystem::path& headers, int architecture,
                           Arithmetic arithmetic) const {
  const auto need = [&](const char* function, auto... arguments) {
    if (const int status = call(function, arguments...); status != 0)
      throw Error(fmt::format("{} failed with NVRTC's status {}", function, status));
  };
  void* program = nullptr;
  need("nvrtcCreateProgram", &program, source.c_str(), "generated.cu", 0, nullptr, nullptr);
  const auto destroy = [this](void** made) { call("nvrtcDestroyProgram", made); };
  const std::unique_ptr<void*, decltype(destroy)> owner(&program, destroy);
  const auto fetch = [&](const char* size_function, const char* function) {
    std::size_t size = 0;
    need(size_function, program, &size);
    std::string bytes(size, '\0');
    need(function, program, bytes.data());
    return bytes;
  };

  std::vector<std::string> words = flags(architecture, arithmetic);
  words.push_back("--include-path=" + headers.string());
  std::vector<const char*> options;
  options.reserve(words.size());
  for (const std::string& word : words) options.push_back(word.c_str());
  if (call("nvrtcCompileProgram", program, static_cast<int>(options.size()), options.data()) != 0) {
    const std::string log = fetch("nvrtcGetProgramLogSize", "nvrtcGetProgramLog");
    throw_compile_error(log.substr(0, log.find('\0')));
  }
  if (nearest_architecture(architectures_, architecture) != architecture)
    return fetch("nvrtcGetPTXSize", "nvrtcGetPTX");
  return fetch("nvrtcGetCUBINSize", "nvrtcGetCUBIN");
}

std::string sampler_source(const GeneratedSampler& sampler) {
  const SamplerFacts& facts = sampler.facts;
  return fmt::format(R"({}
using Real = {};
using Sampler = mc::detail::Generated<Real>;
static_assert(mc::detail::facts_of<Sampler, Real> ==
              mc::detail::SamplerFacts{{mc::detail::Kind({}), {}, {}, {}, {}, {}, {}, {}, false, {}, {}, {}}});
)",
                     sampler.code, facts.single ? "float" : "double", static_cast<int>(facts.kind), facts.single,
                     facts.lanes, facts.outputs, facts.controls, facts.group, facts.sampler_bytes, facts.state_bytes,
                     facts.weighs, facts.fixed_draws, facts.tempers);
}

Wrapper wrapper_for(const SamplerFacts& sampler, const Wrapping& wrapping) {
  if (wrapping.method == build_steered && sampler.kind != Kind::chain)
    return {"mc::detail::Weighted<Sampler, Real, true>", weighted_facts(sampler, true), &KernelTable::steered};
  if (sampler.weighs)
    return {"mc::detail::Weighted<Sampler, Real, false>", weighted_facts(sampler, false), &KernelTable::weighted};
  if (wrapping.method == build_tempered && sampler.tempers)
    return {"mc::detail::Tempered<Sampler, Real>", tempered_facts(sampler), &KernelTable::tempered};
  if (wrapping.method != build_pick_freeze || sampler.kind != Kind::sample) return {"Sampler", sampler};
  return {fmt::format("mc::detail::PickFreeze<Sampler, Real, {}>", wrapping.held),
          pick_freeze_facts(sampler, wrapping.held), &KernelTable::pick_freeze};
}

std::string kernel_source(const GeneratedSampler& sampler, const Variant& variant, const Wrapping& wrapping) {
  const bool records = variant.has(Variant::recording);
  const Wrapper wrapper = wrapper_for(sampler.facts, wrapping);
  const char* header = wrapper.place == &KernelTable::pick_freeze ? "pick_freeze" : "weighted";
  if (wrapper.place == &KernelTable::tempered) header = "tempered";
  const int block = largest_block(wrapper.facts, variant);
  return fmt::format(R"(#include <kernels/cuda/{}.cuh>
{}{}
extern "C" __global__ void __launch_bounds__({}, {}) mcsim_kernel(const __grid_constant__ mc::detail::Launch launch) {{
  mc::detail::{}_streams<{}, Real, {}>(launch);
}}
)",
                     records ? "recording" : "summing",
                     wrapper.place != nullptr ? fmt::format("#include <kernels/sampler/{}.hpp>\n", header) : "",
                     sampler_source(sampler), block, block > 0 ? 1 : 0, records ? "record" : "sum", wrapper.type,
                     variant.code());
}

}  // namespace mc::detail
