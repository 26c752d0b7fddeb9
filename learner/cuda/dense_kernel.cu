// The fused GPU kernels for a stack of dense layers. A block keeps the weights in shared memory and
// takes tile after tile of rows through all the layers, so no activation reaches device memory.
//
// dense.cc compiles this for each network's shape, and defines the TROUPE_ macros.

// Offsets into shared memory are in floats. A row there has its width rounded up to 16, with zeros,
// and then 4 more, which spread a column over the banks.
struct Layer {
  int inputs;
  int outputs;
  int activation;  // as nn/network.h numbers them
  int parameters;  // offset of the weight, which the bias follows, in the network's parameters
  int input_stride;
  int output_stride;
  int weight;  // [output][input]
  int bias;
  int x;  // [row][input]
  int y;  // [row][output]; the backward pass replaces it with its gradient
};

constexpr Layer kLayers[] = {TROUPE_LAYERS};
constexpr int kHead = sizeof(kLayers) / sizeof(Layer) - 1;
constexpr int kTanh = 1;
constexpr int kRelu = 2;
constexpr int kRows = TROUPE_TILE_ROWS;
constexpr int kThreads = TROUPE_THREADS;
constexpr int kWarps = kThreads / 32;
// Tensor cores multiply 11 bits of each number. With the products of the remainders added, the
// result is as good as float32's.
constexpr bool kFloat32 = TROUPE_FLOAT32;

extern __shared__ float memory[];

constexpr int RoundUp(int value, int unit) { return (value + unit - 1) / unit * unit; }

// A tensor core's operands are spread over a warp's 8 groups of 4 threads.
int Group() { return threadIdx.x % 32 / 4; }
int Member() { return threadIdx.x % 4; }
int Warp() { return threadIdx.x / 32; }

template <int kSize>
struct Fragment {
  void Set(int i, float value) {
    high[i] = __float_as_uint(value) & (kFloat32 ? 0xffffe000 : 0xffffffff);
    low[i] = __float_as_uint(value - __uint_as_float(high[i]));
  }

  unsigned high[kSize];
  unsigned low[kSize];
};

// c (16 x 8) += a (16 x 8) b (8 x 8)
void MultiplyAdd(const unsigned (&a)[4], const unsigned (&b)[2], float* c) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// A matrix in shared memory, as a product reads it. `k` is the index that is summed over.
struct Operand {
  int start;
  int stride;
  int k_stride;
};

// A product of kHeight x kWidth, in patches that the warps take in turn.
template <int kHeight, int kWidth>
struct Product {
  static constexpr int kAcross = RoundUp(kWidth, 16) / 16;
  static constexpr int kPatchHeight =
      RoundUp(kHeight, 16) % 32 == 0 && kHeight / 32 * kAcross >= kWarps ? 32 : 16;
  static constexpr int kPatches = RoundUp(kHeight, kPatchHeight) / kPatchHeight * kAcross;
  static constexpr int kTurns = RoundUp(kPatches, kWarps) / kWarps;
  static constexpr int kShare = kPatchHeight / 2;  // of a patch's numbers, for each thread

  // Calls visit(turn, top, left) for each of this warp's patches.
  template <typename Visit>
  static void ForEachPatch(Visit visit) {
#pragma unroll
    for (int turn = 0; turn < kTurns; ++turn) {
      const int patch = turn * kWarps + Warp();
      if (patch < kPatches) visit(turn, patch / kAcross * kPatchHeight, patch % kAcross * 16);
    }
  }

  // Where a thread's number `i` is within its patch.
  static int Row(int i) { return i / 8 * 16 + i / 2 % 2 * 8 + Group(); }
  static int Column(int i) { return i / 4 % 2 * 8 + 2 * Member() + i % 2; }

  // Calls take(turn, i, row, column, value) for this thread's numbers of the product, padding too.
  template <int kDepth, Operand kA, Operand kB, typename Take>
  static void Compute(Take take) {
    // Any order of k will do, and these avoid bank conflicts.
    constexpr int kGap = kB.k_stride == 1 ? 4 : 1;
    const int first_k = kB.k_stride == 1 ? Member() : 2 * Member();
    ForEachPatch([&](int turn, int top, int left) {
      const float* a = memory + kA.start + (top + Group()) * kA.stride + first_k * kA.k_stride;
      const float* b = memory + kB.start + (left + Group()) * kB.stride + first_k * kB.k_stride;
      float sums[kShare] = {};
#pragma unroll 2
      for (int k = 0; k < kDepth; k += 8) {
        Fragment<2> from_b[2];
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          from_b[i / 2].Set(i % 2, b[i / 2 * 8 * kB.stride + (k + i % 2 * kGap) * kB.k_stride]);
        }
#pragma unroll
        for (int row = 0; row < kPatchHeight; row += 16) {
          Fragment<4> from_a;
#pragma unroll
          for (int i = 0; i < 4; ++i) {
            from_a.Set(i, a[(row + i % 2 * 8) * kA.stride + (k + i / 2 * kGap) * kA.k_stride]);
          }
#pragma unroll
          for (int half = 0; half < 2; ++half) {
            float* c = sums + row / 2 + 4 * half;
            if (kFloat32) MultiplyAdd(from_a.low, from_b[half].high, c);
            if (kFloat32) MultiplyAdd(from_a.high, from_b[half].low, c);
            MultiplyAdd(from_a.high, from_b[half].high, c);
          }
        }
      }
#pragma unroll
      for (int i = 0; i < kShare; ++i) take(turn, i, top + Row(i), left + Column(i), sums[i]);
    });
  }
};

template <int kActivation>
float Activate(float value) {
  if (kActivation == kTanh) return 1 - __fdividef(2, __expf(2 * value) + 1);
  return kActivation == kRelu && value < 0 ? 0 : value;
}

// The activation's derivative, from its result.
template <int kActivation>
float Slope(float result) {
  if (kActivation == kTanh) return 1 - result * result;
  return kActivation == kRelu && result <= 0 ? 0 : 1;
}

template <int kLast = kHead>
void LoadWeights(const float* parameters) {
  if constexpr (kLast == 0) {
    for (int i = threadIdx.x; i < TROUPE_SHARED_FLOATS; i += kThreads) memory[i] = 0;
    __syncthreads();
  } else {
    LoadWeights<kLast - 1>(parameters);
  }
  constexpr Layer kLayer = kLayers[kLast];
  constexpr int kWeights = kLayer.outputs * kLayer.inputs;
#pragma unroll 8
  for (int i = threadIdx.x; i < kWeights + kLayer.outputs; i += kThreads) {
    const int weight = kLayer.weight + i / kLayer.inputs * kLayer.input_stride + i % kLayer.inputs;
    memory[i < kWeights ? weight : kLayer.bias + i - kWeights] = parameters[kLayer.parameters + i];
  }
}

// `samples` lists `rows` rows of the table. If it is null, they are the first ones.
struct Input {
  const float* table;
  const int* samples;
  long rows;
};

// Rows past the end are zeros.
void LoadTile(const Input& input, long first) {
  constexpr Layer kLayer = kLayers[0];
  constexpr int kHelpers = kThreads / kRows;
  const int row = threadIdx.x / kHelpers;
  const bool real = first + row < input.rows;
  const long sample = real && input.samples != nullptr ? input.samples[first + row] : first + row;
#pragma unroll 16
  for (int base = 0; base < kLayer.inputs; base += kHelpers) {
    const int i = base + threadIdx.x % kHelpers;
    if (i >= kLayer.inputs) break;
    memory[kLayer.x + row * kLayer.input_stride + i] =
        real ? __ldg(input.table + sample * kLayer.inputs + i) : 0;
  }
}

// Calls take(row, output, value) with a layer's results.
template <int kIndex, typename Take>
void Apply(Take take) {
  constexpr Layer kLayer = kLayers[kIndex];
  constexpr int kBias = kLayer.bias;
  Product<kRows, kLayer.outputs>::template Compute<kLayer.inputs,
                                                   Operand{kLayer.x, kLayer.input_stride, 1},
                                                   Operand{kLayer.weight, kLayer.input_stride, 1}>(
      [&](int, int, int row, int output, float sum) {
        take(row, output, Activate<kLayers[kIndex].activation>(sum + memory[kBias + output]));
      });
}

template <int kIndex = 0>
void ApplyHiddenLayers() {
  __syncthreads();
  if constexpr (kIndex < kHead) {
    constexpr int kY = kLayers[kIndex].y;
    constexpr int kStride = kLayers[kIndex].output_stride;
    Apply<kIndex>([](int row, int output, float y) { memory[kY + row * kStride + output] = y; });
    ApplyHiddenLayers<kIndex + 1>();
  }
}

// One thread's part of the gradient of a layer and of those before it, summed in registers over all
// of the block's tiles.
template <int kIndex>
struct Gradient {
  static constexpr int kInputs = kLayers[kIndex].inputs;
  static constexpr int kOutputs = kLayers[kIndex].outputs;
  static constexpr int kX = kLayers[kIndex].x;
  static constexpr int kY = kLayers[kIndex].y;
  static constexpr int kXStride = kLayers[kIndex].input_stride;
  static constexpr int kYStride = kLayers[kIndex].output_stride;
  static constexpr int kBiasTurns = RoundUp(kOutputs, 8 * kWarps) / (8 * kWarps);
  using Weight = Product<kOutputs, kInputs>;

  // A group sums one output's column.
  static int BiasOutput(int turn) { return (turn * kWarps + Warp()) * 8 + Group(); }

  // Starts from the gradient of the layer's sums, in y.
  void AddTile() {
    Weight::template Compute<kRows, Operand{kY, 1, kYStride}, Operand{kX, 1, kXStride}>(
        [&](int turn, int i, int, int, float sum) { weight[turn][i] += sum; });
#pragma unroll
    for (int turn = 0; turn < kBiasTurns; ++turn) {
      if (BiasOutput(turn) >= kOutputs) break;
      const float* column = memory + kY + 2 * Member() * kYStride + BiasOutput(turn);
      float sum = 0;
#pragma unroll
      for (int row = 0; row < kRows; row += 8) {
        sum += column[row * kYStride] + column[(row + 1) * kYStride];
      }
      bias[turn] += sum;
    }
    __syncthreads();
    if constexpr (kIndex > 0) {
      Product<kRows, kInputs>::template Compute<kOutputs, Operand{kY, kYStride, 1},
                                                Operand{kLayers[kIndex].weight, 1, kXStride}>(
          [](int, int, int row, int input, float sum) {
            float& x = memory[kX + row * kXStride + input];
            x = sum * Slope<kLayers[kIndex - 1].activation>(x);
          });
      __syncthreads();
      earlier.AddTile();
    }
  }

  // Laid out like the parameters.
  void Store(float* gradient) const {
    constexpr int kStart = kLayers[kIndex].parameters;
    Weight::ForEachPatch([&](int turn, int top, int left) {
#pragma unroll
      for (int i = 0; i < Weight::kShare; ++i) {
        const int output = top + Weight::Row(i);
        const int input = left + Weight::Column(i);
        if (output < kOutputs && input < kInputs) {
          gradient[kStart + output * kInputs + input] = weight[turn][i];
        }
      }
    });
#pragma unroll
    for (int turn = 0; turn < kBiasTurns; ++turn) {
      float sum = bias[turn] + __shfl_xor_sync(~0U, bias[turn], 1);
      sum += __shfl_xor_sync(~0U, sum, 2);
      if (BiasOutput(turn) < kOutputs && Member() == 0) {
        gradient[kStart + kOutputs * kInputs + BiasOutput(turn)] = sum;
      }
    }
    if constexpr (kIndex > 0) earlier.Store(gradient);
  }

  float weight[Weight::kTurns][Weight::kShare] = {};
  float bias[kBiasTurns] = {};
  Gradient<kIndex - 1> earlier;
};

template <>
struct Gradient<-1> {};

// `outputs` is [output][row].
extern "C" __global__ void __launch_bounds__(kThreads, TROUPE_BLOCKS)
    Forward(const float* parameters, Input input, float* outputs) {
  constexpr int kOutputs = kLayers[kHead].outputs;
  LoadWeights(parameters);
  for (long first = blockIdx.x * kRows; first < input.rows; first += gridDim.x * kRows) {
    LoadTile(input, first);
    ApplyHiddenLayers();
    Apply<kHead>([&](int row, int output, float value) {
      if (output < kOutputs && first + row < input.rows) {
        outputs[output * input.rows + first + row] = value;
      }
    });
    if (kHead == 0) __syncthreads();  // the head was reading what the next tile replaces
  }
}

// Computes the hidden activations again, which costs less than storing them. Each block writes its
// own row of `gradients`, so that the order of their sum is fixed.
extern "C" __global__ void __launch_bounds__(kThreads, TROUPE_BLOCKS)
    Backward(const float* parameters, Input input, const float* output_gradient, float* gradients) {
  constexpr Layer kLayer = kLayers[kHead];
  LoadWeights(parameters);
  Gradient<kHead> gradient;
  for (long first = blockIdx.x * kRows; first < input.rows; first += gridDim.x * kRows) {
    for (int i = threadIdx.x; i < kLayer.outputs * kRows; i += kThreads) {
      const long row = first + i % kRows;
      memory[kLayer.y + i % kRows * kLayer.output_stride + i / kRows] =
          row < input.rows ? output_gradient[i / kRows * input.rows + row] : 0;
    }
    LoadTile(input, first);
    ApplyHiddenLayers();
    gradient.AddTile();
  }
  constexpr int kCount = kLayer.parameters + (kLayer.inputs + 1) * kLayer.outputs;
  gradient.Store(gradients + blockIdx.x * kCount);
}
