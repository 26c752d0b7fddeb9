#include "learner/cuda/dense.h"

#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAStream.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <future>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "dense_kernel_source.h"

namespace troupe {
namespace {

constexpr int kTileRows = 64;

// Lays out shared memory, as the kernel's Layer describes it. Returns the floats that it takes.
int64_t LayOut(const DenseShape& shape, std::vector<std::string>& layers) {
  const auto padded = [](int64_t width) { return (width + 15) / 16 * 16; };
  const auto stride = [&](int64_t width) { return padded(width) + 4; };
  int64_t floats = 0;
  const auto reserve = [&](int64_t size) { return std::exchange(floats, floats + size); };

  int64_t inputs = shape.inputs;
  int64_t x = reserve(kTileRows * stride(inputs));
  for (const auto [outputs, activation] : shape.layers) {
    const int64_t weight = reserve(padded(outputs) * stride(inputs));
    const int64_t bias = reserve(padded(outputs));
    const int64_t y = reserve(kTileRows * stride(outputs));
    layers.push_back(absl::StrFormat("{%d, %d, %d, %d, %d, %d, %d, %d, %d, %d}", inputs, outputs,
                                     static_cast<int>(activation), shape.offset(layers.size()),
                                     stride(inputs), stride(outputs), weight, bias, x, y));
    inputs = outputs;
    x = y;
  }
  return floats;
}

class CudaDense : public FusedDense {
 public:
  explicit CudaDense(DenseProgram program)
      : program_(std::move(program)),
        code_(std::async(std::launch::async, [this] { return program_.Compile(); })) {}

  bool gives_input_gradient() const override { return false; }

  Tensor Forward(const Arguments& arguments, std::vector<Tensor>* /*notes*/) const override {
    Tensor outputs = arguments.table.new_empty({program_.outputs, arguments.rows()});
    Launch(forward_, arguments, outputs.data_ptr(), nullptr);
    return outputs;
  }

  Tensor Backward(const Arguments& arguments, const std::vector<Tensor>& /*notes*/,
                  const Tensor& output_gradient, const Tensor& /*input_gradient*/) const override {
    const Tensor by_block = arguments.table.new_empty({Blocks(arguments), program_.weights});
    Launch(backward_, arguments, output_gradient.data_ptr(), by_block.data_ptr());
    const int64_t unused = arguments.parameters.numel() - program_.weights;
    return unused == 0 ? by_block.sum(0) : at::constant_pad_nd(by_block.sum(0), {0, unused});
  }

 private:
  int64_t Blocks(const Arguments& arguments) const {
    return std::clamp<int64_t>((arguments.rows() + kTileRows - 1) / kTileRows, 1,
                               program_.most_blocks);
  }

  void Load() const {
    cudaLibrary_t library = nullptr;
    C10_CUDA_CHECK(cudaLibraryLoadData(&library, code_.get().data(), nullptr, nullptr, 0, nullptr,
                                       nullptr, 0));
    for (const auto& [kernel, name] : {std::pair(&forward_, "Forward"), {&backward_, "Backward"}}) {
      C10_CUDA_CHECK(cudaLibraryGetKernel(kernel, library, name));
      C10_CUDA_CHECK(cudaKernelSetAttributeForDevice(
          *kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, program_.shared_bytes, 0));
    }
  }

  void Launch(const cudaKernel_t& kernel, const Arguments& arguments, void* third,
              void* fourth) const {
    std::call_once(loaded_, [this] { Load(); });
    const auto* parameters = arguments.parameters.const_data_ptr<float>();
    struct {
      const float* table;
      const int32_t* samples;
      int64_t rows;
    } input = {arguments.table.const_data_ptr<float>(), arguments.selection(), arguments.rows()};
    auto values = std::to_array<void*>({static_cast<void*>(&parameters), &input,
                                        static_cast<void*>(&third), static_cast<void*>(&fourth)});
    C10_CUDA_CHECK(cudaLaunchKernel(kernel, Blocks(arguments), program_.threads, values.data(),
                                    program_.shared_bytes, c10::cuda::getCurrentCUDAStream()));
  }

  DenseProgram program_;
  std::shared_future<std::string> code_;
  mutable std::once_flag loaded_;  // guards what follows

  mutable cudaKernel_t forward_ = nullptr;
  mutable cudaKernel_t backward_ = nullptr;
};

}  // namespace

std::optional<DenseProgram> DenseProgram::For(const DenseShape& shape, at::ScalarType precision,
                                              const cudaDeviceProp& gpu) {
  std::vector<std::string> layers;
  const int64_t floats = LayOut(shape, layers);
  const size_t bytes = floats * sizeof(float);
  if (gpu.major < 8 || bytes > gpu.sharedMemPerBlockOptin) return std::nullopt;
  // A multiprocessor has registers for 512 of these threads. Two blocks hide each other's waits.
  const int blocks =
      2 * (bytes + gpu.reservedSharedMemPerBlock) <= gpu.sharedMemPerMultiprocessor ? 2 : 1;
  const int threads = 512 / blocks;
  return DenseProgram{
      .source = absl::StrCat(
          "#define TROUPE_LAYERS ", absl::StrJoin(layers, ", "), "\n#define TROUPE_SHARED_FLOATS ",
          floats, "\n#define TROUPE_TILE_ROWS ", kTileRows, "\n#define TROUPE_THREADS ", threads,
          "\n#define TROUPE_BLOCKS ", blocks, "\n#define TROUPE_FLOAT32 ",
          precision == at::kFloat ? 1 : 0, "\n#line 1\n", kDenseKernelSource),
      .architecture = 10 * gpu.major + gpu.minor,
      .outputs = shape.outputs(),
      .weights = shape.parameter_count(),
      .threads = threads,
      .shared_bytes = static_cast<int>(bytes),
      .most_blocks = blocks * gpu.multiProcessorCount};
}

std::string DenseProgram::Compile() const {
  nvrtcProgram program = nullptr;
  TORCH_CHECK(nvrtcCreateProgram(&program, source.c_str(), "dense_kernel.cu", 0, nullptr,
                                 nullptr) == NVRTC_SUCCESS);
  const absl::Cleanup destroy = [&] { nvrtcDestroyProgram(&program); };
  const auto fetch = [&](auto get_size, auto get) {
    size_t size = 0;
    get_size(program, &size);
    std::string text(size, '\0');
    get(program, text.data());
    return text;
  };
  const std::string target = absl::StrCat("-arch=sm_", architecture);
  const std::array options = {target.c_str(), "-std=c++20", "-default-device"};
  TORCH_CHECK(
      nvrtcCompileProgram(program, options.size(), options.data()) == NVRTC_SUCCESS,
      "cannot compile the dense kernel: ", fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog));
  return fetch(nvrtcGetCUBINSize, nvrtcGetCUBIN);
}

std::shared_ptr<const FusedDense> CudaDenseFor(const DenseProgram& program) {
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<const FusedDense>> by_source;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const FusedDense>& kernel = by_source[program.source];
  if (kernel == nullptr) kernel = std::make_shared<CudaDense>(program);
  return kernel;
}

}  // namespace troupe
