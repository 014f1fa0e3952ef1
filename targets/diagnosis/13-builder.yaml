# The builder, the board and trtexec
format: 1
messages:
  - id: builder-timeout
    match: the launch timed out and was terminated
    examples: ["Cuda Error in loadKernel: 702 (the launch timed out and was terminated)"]
    cause: The GPU's watchdog ended a kernel that ran too long. In the builder this is usually transient.
    fix: Run again; a pipeline retries once by itself. If it recurs, stop the desktop or choose a faster power mode.
    retry: same
    infrastructure: true
  - id: killed
    match: (?:^|\d |:)\s*Killed(?:\s*$|\s{2,})|Out of memory. Kill(?:ed)? process|exit(?:ed with)? (?:code|status):? 137|\] Killed$|non-zero code. 137|died with <Signals.SIGKILL|process has died \[pid \d+, exit code -9\b
    examples: ["Killed"]
    cause: The process was killed, which on a Jetson means that memory ran out.
    fix: Stop the desktop, and add swap on a disk (zram does not count). For an engine, lower the workspace ("workspace_mb"; a pipeline retries once with less); for a compiler, use -j1.
    retry: smaller
    infrastructure: true
  - id: torch-memory
    match: CUDA out of memory\. Tried to allocate
    examples: ['RuntimeError: CUDA out of memory. Tried to allocate 236.00 MiB']
    cause: torch ran out of GPU memory, which a Jetson shares with its RAM.
    fix: Lower the batch or the input size, run under torch.no_grad(), export on the CPU, and stop other GPU programs.
    survivable: true
    infrastructure: true
  - id: out-of-memory
    match: '\(out of memory\)|error 2: out of memory|(?i:CUDA (?:error:? |failure:? )?out of memory)|failed: out of memory|OutOfMemory|MemoryError|Cannot allocate memory|CUDA initialization failure with error:? 2\b|Failed to allocate memory for requested buffer|OOM when allocating tensor|Cuda Error in \w+Malloc: 2\b|failed to alloc CUDA (?:device|mapped) memory|CUDA_ERROR_OUT_OF_MEMORY|NvMapMemAlloc\w*:? .{0,30}error 12|Dst tensor is not initialized|not have enough GPU memory'
    examples: ["[E] [TRT] 1: Cuda Runtime (out of memory)", "Error Code 2: OutOfMemory (no further information)"]
    cause: Memory ran out. A Jetson's GPU shares the RAM, and cannot use swap.
    fix: Lower the workspace ("workspace_mb" in a pipeline) or the largest shapes, and stop the desktop and other GPU programs.
    survivable: true
    retry: smaller
    infrastructure: true
  - id: no-int8-kernel
    match: Could not find any implementation for node
    examples: ["Error Code 10: Internal Error (Could not find any implementation for node conv1.)"]
    cause: No kernel suits a layer of this INT8 build. The layer probably has no INT8 kernel in this TensorRT.
    fix: Keep that layer out of INT8 ("fp32_layers"), or build in FP16. More workspace helps only if the log says that it was short.
    with: calibrated
  - id: allocation-refused
    match: std::bad_alloc
    examples: ["what():  std::bad_alloc"]
    cause: 'An allocation failed. Memory ran out, or its size was wrong: from a file that is missing or does not fit the program, or from a node''s shape.'
    fix: Watch tegrastats. If memory is short, lower the workspace and stop the desktop. If not, check the model's or engine's path and plugins, and simplify the model.
    survivable: true
    retry: smaller
    infrastructure: true
  - id: no-int8-implementation
    match: (?i:could not find any implementation for node)
    with: scales-missing
    examples: ["Error Code 10: Internal Error (Could not find any implementation for node conv1.)"]
    cause: No kernel suits a layer in this INT8 build, in which some tensors have no scale. The calibration may not fit the model, or the workspace may be too small.
    fix: Delete the calibration cache and calibrate again, or build in FP16. Then raise the workspace.
  - id: kernels-out-of-memory
    match: (?i:could not find any implementation)
    examples: ['Error Code 10: Internal Error (Could not find any implementation for node conv1.)']
    cause: No kernel was left for a layer, after some were skipped for lack of memory or workspace.
    fix: Stop other programs, and lower the largest shapes. If the size that it asked for is free, raise the workspace ("workspace_mb" in a pipeline).
    with: tactic-out-of-memory
  - id: kernels-starved
    match: (?i:could not find any implementation)
    examples: ['Error Code 10: Internal Error (Could not find any implementation for node conv1.)']
    cause: Memory ran out while the builder tried a layer's kernels, so none was left.
    fix: Lower the workspace ("workspace_mb" in a pipeline) or the largest shapes, and stop the desktop and other programs.
    with: memory-refused
  - id: kernels-failed
    match: (?i:could not find any implementation)
    examples: ['Error Code 10: Internal Error (Could not find any implementation for node conv1.)']
    cause: No kernel was left for a layer, after one failed as the builder tried it. It is a plugin's, or a fault of this TensorRT; the `Skipping tactic` line says more.
    fix: Check that a plugin fits this TensorRT and GPU. Otherwise fold constants with `jetfarm adapt MODEL --target {target}`, or try another precision or JetPack.
    with: tactic-threw
  - id: no-quantized-kernel
    match: (?i:could not find any implementation for node) .{0,300}(?:Quantize|Dequantize)Linear
    examples: ['Could not find any implementation for node conv2.weight + QuantizeLinear_222_quantize_scale_node + Conv_224.']
    cause: This TensorRT has no INT8 kernel for a quantized layer on this GPU, or none that fits the workspace.
    fix: Remove the Q/DQ nodes around that layer, or use a later JetPack. Then try more workspace.
  - id: no-fused-kernel
    match: (?i:could not find any implementation for node) \{ForeignNode|No tactics to implement operation
    examples: ['Could not find any implementation for node {ForeignNode[/cnn/cnn.0/Conv]}']
    cause: TensorRT could not build a block of layers that it gave to Myelin or DLA. Memory or workspace is short at the largest shapes, or it cannot take one of them.
    fix: Lower the largest shapes, raise the workspace, build without DLA, or use a later JetPack.
  - id: no-implementation
    match: (?i:could not find any implementation)
    examples: ["Error Code 10: Internal Error (Could not find any implementation for node conv1.)"]
    cause: No kernel suits a layer. The workspace may be too small (trtexec's default was 16 MiB), or this TensorRT has none for that layer with these types or on DLA.
    fix: Raise the workspace ("workspace_mb" in a pipeline), and check "fp32_layers" and "tactic_sources".
  - id: fp16-not-enabled
    match: fp16 precision has been set for a layer or layer output, but fp16 is not configured
    examples: ["Error Code 4: Internal Error (fp16 precision has been set for a layer or layer output, but fp16 is not configured in the builder)"]
    cause: The model casts to FP16, and the build does not allow that type.
    fix: 'Set "precision: fp16" (trtexec: --fp16), or export the model in FP32.'
  - id: no-format
    match: 'No supported formats for|could not find any supported formats consistent with input/output data types|format not recognized or not supported|no supported formats|getSupportedFormats: 0 \(!formats\.empty'
    examples:
      - "Error Code 2: Internal Error (Assertion !n->candidateRequirements.empty() failed. No supported formats for (Unnamed Layer* 0) [PluginV2DynamicExt])"
      - "Error Code 9: Internal Error ((Unnamed Layer* 0) [PluginV2Ext]: could not find any supported formats consistent with input/output data types)"
    cause: A layer, usually a plugin, accepts none of the types and layouts that TensorRT may give it.
    fix: Compare its tensors' types with what the plugin's supportsFormatCombination accepts, and leave it out of "fp32_layers".
  - id: math-library-broken
    match: SymbolAddress for (?P<symbol>\w+) could not be loaded
    examples: ["Error Code 3: Internal Error (SymbolAddress for cublasGetProperty could not be loaded, check function name against library symbol)"]
    cause: The cuBLAS or cuDNN that TensorRT found lacks {symbol}, so it is a stub or belongs to another CUDA.
    fix: 'Check LD_LIBRARY_PATH, or build without them: "tactic_sources: none".'
  - id: calibration-failed
    match: Calibration failure occurr?ed with no scaling factors|calibration stopped at batch|Could not find tensor \S+ in tensorScales|INT8 requested but calibrator is NULL|Could not find scales for tensor|Builder failed while configuring INT8 mode
    examples: ["Error Code 4: Internal Error (Calibration failure occurred with no scaling factors detected.)"]
    cause: The INT8 build has no scales. It was given no calibrator, or the cache belongs to another model or algorithm.
    fix: Calibrate this model from a folder of samples.
  - id: scale-zero
    match: Assertion getter\(i\) != 0|Assertion min_ <= max_|Assertion maxRange > 0
    examples: ['[E] 2: [weightConvertors.cpp::quantizeBiasCommon::337] Error Code 2: Internal Error (Assertion getter(i) != 0 failed. )']
    cause: An INT8 scale is zero or not a number. A tensor was all zeros, NaN or infinite in calibration, or the cache is not this model's.
    fix: Delete the cache and calibrate on real, rightly prepared samples, or keep that layer in FP16.
  - id: disk-full
    match: (?i:no space left on device)
    examples: ["write /var/lib/docker/tmp/GetImageBlob: no space left on device"]
    cause: The disk is full.
    fix: Free some space; `jetfarm gc` trims what jetfarm keeps.
    infrastructure: true
  - id: unknown-module
    match: failed\. Unknown embedded device
    examples: ["Assertion upperBound != 0 failed. Unknown embedded device detected."]
    cause: This TensorRT does not know the module's RAM size, as with 8.2.1.8 on a Xavier NX 16GB.
    fix: Install NVIDIA's TensorRT 8.2.1.9 patch, or the latest release of the board's JetPack.
  - id: dynamic-plugin-failed
    match: pluginV2DynamicExtRunner\.cpp.{0,100}(?:status == kSTATUS_SUCCESS|isSuccess\(status\))
    examples: ["2: [pluginV2DynamicExtRunner.cpp::execute::115] Error Code 2: Internal Error (Assertion status == kSTATUS_SUCCESS failed.)"]
    cause: "A plugin could not run: its enqueue returned an error."
    fix: &check-plugin Check that the plugin contains GPU code for this board (`jetfarm inspect LIBRARY --target {target}`), and that its blocks are not too large for it.
    fix_before:
      8.0: *check-plugin
      8.2: "Suspect TensorRT 8.0's own EfficientNMS_TRT, which cannot launch on a Nano or TX2: `jetfarm adapt MODEL --target {target}` replaces it. For another plugin, check its GPU code and launch sizes."
  - id: plugin-failed
    match: "Assertion (?:failed: )?status == (?:kSTATUS_SUCCESS|STATUS_SUCCESS|0)"
    examples: ["2: [pluginV2Runner.cpp::execute::267] Error Code 2: Internal Error (Assertion status == kSTATUS_SUCCESS failed.)"]
    cause: "A plugin could not run: its enqueue returned an error."
    fix: *check-plugin
    fix_before:
      '8.0': *check-plugin
      '8.2': 'Check that the plugin contains GPU code for this board (`jetfarm inspect LIBRARY --target {target}`), and that its blocks are not too large for it. TensorRT 8.0''s own EfficientNMS_TRT cannot launch on a Nano or TX2: `jetfarm adapt MODEL --target {target}` replaces it.'
  - id: cublaslt-bug
    match: cublasStatus == CUBLAS_STATUS_SUCCESS|cublas_impl\.cpp.{0,400}Invalid size written
    examples: ['Assertion failed: cublasStatus == CUBLAS_STATUS_SUCCESS']
    cause: A call of cuBLAS or cuBLASLt failed inside TensorRT. The first CUDA 10.2 has a fault that does this.
    fix: Install CUDA 10.2's patches, or leave cuBLASLt out of "tactic_sources". Check too that memory is not short.
  - id: math-library-init
    match: '(?i:Could not initialize cu(?:dnn|blas))|CU(?:DNN|BLAS)_STATUS_(?:NOT_INITIALIZED|ALLOC_FAILED)|Error in initializeCommonContext|Failed to get convolution algorithm|Unable to find a valid cuDNN algorithm|was unable to find an engine to execute this computation|CUDA error: the resource allocation failed'
    examples: ["Error Code 1: Cudnn (Could not initialize cudnn, please check cudnn installation.)"]
    cause: cuDNN or cuBLAS could not start. Memory is short, the library is not this JetPack's, or the thread has no CUDA context.
    fix: Stop other GPU programs, remove any other CUDA or cuDNN from LD_LIBRARY_PATH, and push the engine's context in each thread.
    survivable: true
  - id: dla-unsupported
    match: not (?:supported|running) on DLA,? (?:but|and) (?:GPU fallback|falling back to GPU) is not enabled|Cannot create DLA engine|dlaEngineCount > 0|DLA core id is not valid|DLA (?:validation failed|Node compilation Failed)|execParams\.dlaCore >= 0|getDLACore\(\) >= 0|forceToUseNvmIO
    examples:
      - 'Default DLA is enabled but layer prob is not supported on DLA and falling back to GPU is not enabled.'
      - 'dlaExecuteRunner.cpp:123: Assertion `context.dlaContext->getDLACore() >= 0'' failed.'
    cause: DLA cannot run a layer, or the core is not set or not on this board.
    fix: 'Choose a core that the board has, and allow layers to fall back to the GPU (trtexec: --allowGPUFallback); or build without DLA.'
  - id: gpu-rights
    match: NvRmMemInitNvmap failed with Permission denied|(?:Error|error:?|error code) (?:801|999)\b.{0,3}(?:operation not supported|unknown error)
    examples: ["NvRmMemInitNvmap failed with Permission denied"]
    cause: CUDA could not open the GPU. On a Jetson, the user usually has no right to it.
    fix: Add the user to the groups "video" and "render", and log in again. In a container, use --group-add.
    survivable: true
    infrastructure: true
  - id: builder-null
    kind: general
    match: Assertion .?\w*(?:builder|runtime)\w* != nullptr
    examples: ['Assertion `builder != nullptr'' failed.']
    cause: TensorRT could not make its builder or runtime, since CUDA did not start. The driver is absent, or older than this TensorRT's CUDA, or the user has no right to the GPU.
    fix: Use this JetPack's TensorRT, and check the user's right to the GPU. Run a container with --runtime nvidia.
  - id: gpu-unknown-to-tensorrt
    match: Unsupported SM[:.]|Target GPU SM \d+ is not supported
    examples: ["1: [caskUtils.cpp::trtSmToCask::147] Error Code 1: Internal Error (Unsupported SM: 0x809)"]
    cause: This TensorRT does not support this GPU.
    fix: Use the TensorRT of the board's own JetPack, and a container made for it.
  - id: no-int8-hardware
    match: Assertion .builder->platformHasFastInt8|INT8 not supported on this platform
    examples: ["Assertion `builder->platformHasFastInt8()' failed."]
    cause: This GPU has no INT8, as on a Nano or TX2.
    fix: Build in FP16.
  - id: tensor-too-large
    match: volume exceeds \(?2\^31|exceeds 2147483648 elements
    examples: ["Error Code 4: Internal Error (Tensor volume exceeds (2^31)-1, dimensions are [2147483647,1,64])"]
    cause: A tensor has more than 2^31 elements.
    fix: "Lower the largest shapes. If they are small, a size depends on the data: export with fixed shapes."
  - id: calibration-cache
    match: 'Unexpected exception _Map_base::at|what\(\): +_Map_base::at'
    examples: ["[E] [TRT] 1: Unexpected exception _Map_base::at"]
    cause: A tensor has no INT8 scale. The calibrator got no images, or its cache is from another network or TensorRT.
    fix: Check the folder of images, delete the cache and calibrate again; or build in FP16.
    with: calibrated
  - id: input-unused
    match: 'ERROR.{0,60}Unused Input: (?P<name>\S+)'
    examples: ['[TensorRT] ERROR: Unused Input: input_0']
    cause: No output depends on the input {name}. In torch2trt, a method without a converter has cut it off.
    fix: Replace that method, or remove the input. Or export to ONNX, and run `jetfarm check MODEL --target {target}`.
  - id: duplicate-name
    match: Repeated (?:layer|tensor) name|Output name is not unique
    examples: ["Error Code 4: Internal Error (Repeated tensor name: output)"]
    cause: Two layers or tensors have the same name. TensorRT 7's ONNX parser can do that itself, to a node with several outputs.
    fix: Give each a name of its own, or simplify the model, and export again.
  - id: launch-size
    match: invalid configuration argument
    examples: ["Cuda Runtime (invalid configuration argument)"]
    cause: A kernel was launched with a block or grid that this GPU does not allow, or with an empty one.
    fix: Use at most 1,024 threads a block, and skip the launch when there is no work.
  - id: driver-too-old
    match: initialization failure with error:? (?:222|803|804)\b|PTX was compiled with an unsupported toolchain
    examples: ['CUDA initialization failure with error: 222. Please check your CUDA installation']
    cause: TensorRT or another library was built for a newer or another CUDA than the board's driver takes.
    fix: Use the TensorRT and the container image of exactly this JetPack.
    survivable: true
  - id: driver-error
    match: 'RuntimeError: Driver error'
    examples: ['RuntimeError: Driver error:']
    cause: A call of CUDA's driver failed inside TensorRT. Usually TensorRT, CUDA, cuBLAS and the driver do not belong together.
    fix: Use the TensorRT for this CUDA, and remove other copies from LD_LIBRARY_PATH.
  - id: no-gpu
    match: no CUDA-capable device is detected|CUDA driver version is insufficient|C(?:UDA|uda) initialization failure|cuInit failed|wasn't able to create a context on any|Found no NVIDIA driver|NvRmMemInitNvmap failed with No such file|No CUDA GPUs are available|but device \d is SM 0\b
    examples: ["CUDA initialization failure with error: 35. Please check your CUDA installation"]
    survivable: true
    cause: 'CUDA cannot reach a GPU: there is none, or its driver is absent, a stub, or older than the program''s CUDA.'
    fix: On a Jetson, add the user to the groups "video" and "render". In a container, use --runtime nvidia. Use the build for this JetPack.
    infrastructure: true
  - id: calibration-buffers
    match: an illegal memory access was encountered|Cuda Runtime \(invalid argument\)
    examples: ['Cuda Runtime (an illegal memory access was encountered)']
    cause: CUDA failed in or after an INT8 calibration. Usually the calibrator's buffer is not on the GPU, or is smaller than the calibration's shape.
    fix: Give every input a GPU buffer of that shape. If they are right, check the plugins.
    with: calibrating
  - id: tactic-crashed
    match: (?:findFastestTactic|getBestTactic).{0,200}(?:illegal memory access|launch failure|misaligned address)
    examples: ['GPU error during getBestTactic: Conv_3 : an illegal memory access was encountered']
    cause: A kernel crashed while the builder timed it. Unless the layer is a plugin, memory is short, CUDA and cuDNN are not this TensorRT's, or TensorRT has a fault.
    fix: Use this JetPack's libraries, and try smaller shapes or another precision.
  - id: illegal-address
    match: an illegal memory access was encountered|misaligned address|unspecified launch failure|CUDA_ERROR_(?:ILLEGAL_ADDRESS|LAUNCH_FAILED)|cudaErrorIllegalAddress|cudaErrorLaunchFailure|operation not supported on global/shared address space
    examples: ["Cuda Runtime (an illegal memory access was encountered)"]
    cause: A kernel touched memory outside its buffers. Usually a buffer is too small, freed, not on the GPU or shared by threads, or a plugin has a fault.
    fix: Size each buffer from the engine's own shape and type, and give each thread its own context. `jetfarm plugin.test NAME` runs a plugin on odd sizes; cuda-memcheck on the board names the kernel.
  - id: torch-crash
    match: Illegal[ -][Ii]nstruction
    examples: ['Illegal instruction (core dumped)']
    cause: The CPU met an instruction that it lacks while a model ran. Usually that is in pip's own torch, which is not built for a Jetson.
    fix: Install NVIDIA's torch wheel for this JetPack.
    with: torch-running
  - id: numpy-crash
    match: '[Ii]llegal[ -][Ii]nstruction|errored out with exit status -4|died with <Signals.SIGILL'
    examples: ["Illegal instruction (core dumped)", "Illegal Instruction"]
    cause: The CPU met an instruction that it lacks. On a Jetson that is usually the import of numpy 1.19.5, or else a wheel built for a later CPU.
    fix: Install numpy 1.19.4, or set OPENBLAS_CORETYPE=ARMV8. Otherwise `python3 -X faulthandler` names the package.
  - id: no-locale
    match: "Unicode(?:En|De)codeError: 'ascii'"
    examples: ["UnicodeEncodeError: 'ascii' codec can't encode character '\\xe9' in position 3: ordinal not in range(128)"]
    cause: No locale is set, as over SSH or in a container, so Python 3.6 handles only ASCII.
    fix: Set LC_ALL=C.UTF-8.
  - id: trtexec-number
    match: \[E\] sto[ifd]$
    examples: ['[E] stoi']
    cause: trtexec could not read a number in an option, usually in a shape.
    fix: Write shapes as name:1x3x224x224, with commas between inputs.
  - id: unknown-flag
    match: "Unknown (?:option|argument): (?P<flag>\\S+)|--engine has been deprecated"
    examples: ["[E] Unknown option: --workspace 1024", "[E] Unknown argument: --plugins=a.so"]
    cause: This release's trtexec lacks a flag. --workspace, --explicitBatch, --buildOnly, --uff and --deploy went in 10; --plugins came in 6, --memPoolSize in 8.4.
    fix: See `trtexec --help` on the board. `jetfarm engine` uses each release's own flags.
  - id: input-file-size
    match: Unexpected file size for input file
    examples: ["[E] Unexpected file size for input file: in.bin. Note: Input binding size is: 602112 bytes but the file size is 150528 bytes."]
    cause: A file of --loadInputs does not contain the input's raw bytes, in the engine's type and shape.
    fix: Save it with array.astype(TYPE).tofile(). A pipeline's smoke test takes .npy files as they are.
  - id: engine-not-saved
    match: Saving engine to file failed|Cannot open engine file|could not open plan output file
    examples: ["[E] Saving engine to file failed"]
    cause: The engine was built, but could not be written.
    fix: Check that the folder exists, is writable and has room.
  - id: heap-corrupt
    kind: general
    match: 'old_top == initial_top|double free or corruption|free\(\): (?:invalid|double)|malloc\(\): (?:corrupt|memory corr|invalid|unaligned)|corrupted (?:size vs|double-linked)|munmap_chunk\(\)|stack smashing detected|free\(\): corrupted|malloc_consolidate\(\)'
    examples: ["double free or corruption (out)"]
    cause: 'Something wrote outside its memory, or freed it twice: the program, a plugin, or two versions of one library.'
    fix: Check the sizes of buffers and the order in which objects are destroyed; valgrind on the board names the place.
  - id: dla-assertion
    kind: general
    match: RegionType::kNVM|\[(?:nvmedia|dla)\w+\.cpp::.{0,80}Internal Error \(Assertion
    examples: ['Assertion Error in operator(): 0 (et.region->getType() == RegionType::kNVM)']
    cause: This TensorRT fails one of its own checks while it builds the network for DLA.
    fix: Build for the GPU, put fewer layers on DLA, or use a later JetPack.
  - id: calibrator-broken
    match: 'Exception caught in (?P<name>get_batch|read_calibration_cache|write_calibration_cache)|pure virtual function "IInt8\w+::(?P<name_2>\w+)|Method: (?P<name_3>\w+) was not overriden'
    examples: ['[ERROR] Exception caught in get_batch(): Unable to cast Python instance to C++ type']
    cause: The INT8 calibrator's {name} failed or is gone.
    fix: Keep the calibrator alive until the build ends. get_batch returns a list of integer addresses, and None at the end.
  - id: strongly-typed
    match: 'condition: !config\.getFlag\(BuilderFlag::k(?:FP16|INT8|BF16|\w+_PRECISION_CONSTRAINTS)\)'
    examples: ['Error Code 3: API Usage Error (Parameter check failed, condition: !config.getFlag(BuilderFlag::kFP16). )']
    cause: A precision flag is set on a strongly typed network, which takes its types from the model.
    fix: Remove the flag, and convert the model itself.
  - id: dla-program
    match: 'NVMEDIA_DLA.{0,40}ERROR: (?:load from memory|runtime loadBare) failed|Failure to submit program to DLA|DLA Error in deserialize|Safety certified DLA should only have one graph|load cuDLA module from memory FAILED'
    examples: ['[E] [TRT] dla/dlaUtils.cpp (171) - DLA Error in deserialize: 7 (Failure to load program.)']
    cause: DLA cannot take the network as TensorRT divided it, or the file is no DLA loadable of this JetPack.
    fix: Put fewer layers on DLA and allow the GPU for the rest, or build without DLA. For cuDLA, build with --buildDLAStandalone.
    survivable: true
  - id: no-model-given
    match: Model missing or format not recognized
    examples: ['[E] Model missing or format not recognized']
    cause: trtexec was given no model.
    fix: Name it with --onnx=FILE or --loadEngine=FILE, with no space around the sign.
