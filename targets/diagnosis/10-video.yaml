# Cameras, streams and displays
format: 1
messages:
  - id: element-without-display
    match: (?:One e|E)lement could not be created
    examples: ['One element could not be created. Exiting.']
    cause: GStreamer could not make an element, and EGL found no display. NVIDIA's elements do not load with a DISPLAY that they cannot use.
    fix: Unset DISPLAY or allow it with xhost, delete ~/.cache/gstreamer-1.0, and check each element with gst-inspect-1.0.
    with: no-egl-display
  - id: omx-gone
    match: no element \"(?P<name>omx\w+)\"
    examples: ['[gstreamer]    (no element "omxh264dec")']
    cause: '{name} exists only up to JetPack 4, and not on a PC.'
    fix: Use nvv4l2decoder or nvv4l2h264enc on a Jetson, and avdec_h264 or x264enc on a PC; or update the program.
  - id: gstreamer-element
    match: 'no element "(?P<name>\w+)"|(?:no such element factory|No such element or plugin) .(?P<name_2>\w+)|(?:Failed to create|Could not create)(?: element)? ''(?P<name_3>\w+)''|Unable to create +(?P<name_4>NvStreamMux|[ps]gie|nv\w+|egl sink|tracker|tiler|[Cc]onvertor|[Ee]ncoder)|(?P<name_5>(?:One e|E)lement) could not be created|Couldn''t create ''(?P<name_6>\w+)'' element|Pipeline (?P<name_7>element) is None'
    examples:
      - 'WARNING: erroneous pipeline: no element "nvinfer"'
      - '** ERROR: <create_uridecode_src_bin:888>: Could not create element ''src_elem'''
      - '** ERROR: <create_multi_source_bin:1057>: Failed to create element ''src_bin_muxer'''
    cause: 'GStreamer could not make an element ({name}): its plugin is missing, or did not load.'
    fix: Install the package that has it, delete ~/.cache/gstreamer-1.0, and check with gst-inspect-1.0.
  - id: camera-in-use
    match: Device '/dev/video\d+' is busy|(?:libv4l2|VIDIOC_\w+):.{0,60}Device or resource busy
    examples: ['libv4l2: error setting pixformat: Device or resource busy']
    cause: Another program is using the camera.
    fix: Stop it; `fuser /dev/video0` names it.
  - id: camera
    match: No cameras available|Failed to create CaptureSession|gstCamera -- failed to create|could not find v4l2 device|Cannot identify device '/dev/video|Could not (?:read image from|initialize) camera|can't open camera by index|Failed opening device /dev/video|Couldn't connect to webcam
    examples: ["Error generated. gstnvarguscamerasrc.cpp, execute:557 No cameras available"]
    cause: The camera could not be opened.
    fix: Check its cable and its name, stop other programs that use it, and restart nvargus-daemon.
  - id: display-refused
    match: 'No protocol specified|Authorization required, but no authorization protocol|nvbufsurftransform: Could not get EGL display connection'
    examples: ['No protocol specified']
    cause: The pipeline did not start, since the display is absent or refuses this user.
    fix: Set DISPLAY and allow it with xhost; or unset DISPLAY and use a fake or file sink.
    with: deepstream-failed
  - id: no-display
    match: "[Cc]annot open display|could not connect to display|Can't initialize GTK backend"
    examples: ["qt.qpa.xcb: could not connect to display"]
    cause: The program opens a window, and there is no display.
    fix: Switch its window off, or set DISPLAY.
  - id: elements-unlinked
    match: could not link (?P<first>\w+) to (?P<second>\w+)|Failed to link '(?P<first_2>[^']+)'.{0,600}? and '(?P<second_2>[^']+)'
    examples: ['WARNING: erroneous pipeline: could not link rtph264pay0 to rtmpsink0']
    cause: 'GStreamer cannot link {first} to {second}: they have no format in common.'
    fix: Compare their formats with gst-inspect-1.0, and put a converter, parser or muxer between them.
  - id: pad-unlinked
    match: streaming stopped, reason not-linked
    examples: ['streaming stopped, reason not-linked (-1)']
    cause: An element sent data to a pad that is linked to nothing. Often the stream's codec is not the one that the next element takes.
    fix: Check the codec with gst-discoverer-1.0, and find the link that failed with GST_DEBUG=3.
    survivable: true
  - id: pipeline-syntax
    match: '(?:Error opening bin|erroneous pipeline): syntax error'
    examples: ['OpenCV | GStreamer warning: Error opening bin: syntax error']
    cause: The GStreamer pipeline's text does not parse.
    fix: Quote its address, and try it with gst-launch-1.0.
    even_as_warning: true
    survivable: true
  - id: stream-undiscovered
    kind: general
    match: gstDecoder -- (?:failed to discover stream info|resource discovery and auto-negotiation failed)
    examples: ['[gstreamer] gstDecoder -- failed to discover stream info']
    cause: jetson-utils could not read the stream to find its codec.
    fix: Check the address and the login, or pass --input-codec.
  - id: stream-failed
    kind: general
    match: Internal data stream error|reason not-negotiated|gstDecoder -- failed to create|Resource not found|gst-resource-error-quark|Could not open resource for reading
    examples: ["ERROR from source: Internal data stream error."]
    cause: GStreamer could not read the source, or two elements agree on no format.
    fix: Check the source's address and codec, and that it offers the size, rate and format asked for (v4l2-ctl --list-formats-ext). A CSI camera needs nvarguscamerasrc.
  - id: gstreamer-library
    kind: general
    match: Could not initialize supporting library|unable to open shared library|Could not configure supporting library
    examples: ['ERROR from sink_sub_bin_sink2: Could not initialize supporting library.']
    cause: A GStreamer element could not load or start the library that its settings name. For a sink, the message broker often cannot connect.
    fix: Check that path (msg-broker-proto-lib, ll-lib-file) and its config, run ldd on it, and start the broker.
  - id: video-source
    kind: general
    match: 'failed to create videoSource|videoSource failed to capture|failed to create input stream|failed to load image\b(?! Python)|Unable to open (?:camera|video)|[Ff]ailed to open camera|GStreamer: unable to start pipeline|gstCamera failed to (?:[Cc]apture|set pipeline state to PLAYING)|failed to (?:init|create) gstCamera'
    examples: ['Exception: jetson.utils -- failed to create videoSource device']
    cause: The program could not read its camera, video or image.
    fix: Check the path or address, and try it alone with video-viewer or gst-launch-1.0.
  - id: buffer-released
    kind: symptom
    match: dmabuf_fd \d+ mapped entry NOT found
    examples: ['nvbuf_utils: dmabuf_fd 1294 mapped entry NOT found']
    cause: A video buffer was used after it had been freed. As the program ends, that does no harm.
    fix: If it comes earlier, build jetson-inference with -DENABLE_NVMM=OFF, or check the buffer's lifetime.
  - id: encoder-failed
    kind: general
    match: gstEncoder -- failed to (?:set pipeline state to PLAYING|create)
    examples: ['[gstreamer] gstEncoder -- failed to set pipeline state to PLAYING (error 0)']
    cause: The video output could not start. Its file cannot be written, or the board has no such encoder, as an Orin Nano.
    fix: Check the output's path, or pass --output-encoder=cpu.
  - id: stream-damaged
    kind: general
    match: ^\[(?:h264|hevc) @ 0x[0-9a-f]+\] (?:error while decoding|left block unavailable|cabac decode|concealing|corrupt|non-existing PPS|Could not find ref)
    examples: ['[h264 @ 0x8ac6b940] left block unavailable for requested intra mode']
    cause: The video reaches the decoder damaged, usually since frames are read too slowly or packets are lost.
    fix: Read the stream in a thread of its own, and over TCP.
  - id: usb-bandwidth
    match: VIDIOC_STREAMON.{0,20}No space left on device
    examples: ['VIDIOC_STREAMON: No space left on device']
    cause: The USB bus has too little bandwidth for the cameras. The disk is not full.
    fix: Use MJPEG or a smaller size, or another USB controller.
  - id: video-rights
    match: Can't initialize nvrm channel
    examples: ["Error: Can't initialize nvrm channel"]
    cause: The program may not open the board's video devices. Memory did not run out.
    fix: Add the user to the group "video". Run a container with --runtime nvidia.
  - id: argus-daemon
    match: Connecting to nvargus-daemon failed|Cannot create camera provider|Failed to create CameraProvider
    examples: ['(Argus) Error FileOperationFailed: Connecting to nvargus-daemon failed: No such file or directory']
    cause: 'The program cannot talk to nvargus-daemon: it has stopped, or its socket is not in the container.'
    fix: Restart nvargus-daemon. Run a container with -v /tmp/argus_socket:/tmp/argus_socket.
  - id: camera-no-frames
    match: dmabuf_fd -1 mapped entry NOT found|waitCsiFrame(?:Start|End)|\(Argus\) Error Timeout|Stream failed to connect|gstnvarguscamerasrc\.cpp.{0,60}(?:TIMEOUT|NvBufSurfaceFromFd Failed)|VIDEOIO.{0,40}select\(?\)? timeout|failed to capture (?:video )?frame
    examples: ['nvbuf_utils: dmabuf_fd -1 mapped entry NOT found']
    cause: The camera or stream was opened, and no frame came from it.
    fix: Try it alone with video-viewer or gst-launch-1.0. Check a camera's cable and driver, and restart nvargus-daemon; a USB camera needs v4l2src.
    survivable: true
  - id: realsense-no-frames
    match: Frame didn't arrive within \d+
    examples: ['RuntimeError: Frame didn''t arrive within 5000']
    cause: No frame came from the RealSense camera in time.
    fix: Check its USB 3 cable, power and firmware, reset it, and keep slow work out of the loop that reads it.
  - id: camera-mode
    match: Frame Rate specified is greater than supported|couldn't find a compatible codec/format for v4l2 device|Device '/dev/video\d+' (?:cannot capture|has no supported format)|Pixel format of incoming image is unsupported
    examples: ['execute: 895 Frame Rate specified is greater than supported']
    cause: The camera does not offer the size, rate or format that was asked for.
    fix: Take a mode that it lists (v4l2-ctl --list-formats-ext). Open a CSI camera as csi://0 or with nvarguscamerasrc.
    survivable: true
  - id: no-encoder
    match: (?:identify|open) device '/dev/(?:v4l2-nvenc|nvhost-msenc)|Could not find encoder for codec id
    examples: ["error: Cannot identify device '/dev/v4l2-nvenc'."]
    cause: There is no such video encoder here. An Orin Nano has none in hardware, and pip's OpenCV has no H.264.
    fix: Encode on the CPU, with x264enc or mp4v. Run a container with --runtime nvidia.
  - id: video-unreadable
    match: This file contains no playable streams|moov atom not found|gstDecoder -- (?:unsupported (?:codec|video file extension)|failed to discover any video)|No decoder available for type|missing a plug-in|H\.264 decoder not found|NvMediaParserParse Unsupported Codec
    examples: ['[gstreamer] gstDecoder -- This file contains no playable streams.']
    cause: The video is damaged or unfinished, or no installed decoder takes its format.
    fix: Check it with gst-discoverer-1.0, and encode it again as 8-bit H.264.
  - id: stream-unreachable
    match: '(?:rtspsrc|RTSPSrc).{0,200}(?:Could not (?:receive|send) message|Could not open resource|Unauthorized)|(?:Not [Ff]ound|Unauthorized).{0,10}gstrtspsrc|gstDecoder -- (?:Could not open resource|Unauthorized)|ERROR from \S+ (?:Unauthorized|Not [Ff]ound)|^Unauthorized \(401\)'
    examples: ['[gstreamer] gstDecoder -- Could not open resource for reading and writing.']
    cause: The stream's server refused the address or the login, did not answer, or closed the connection.
    fix: Check the address and the network, and try it alone with gst-launch-1.0.
    survivable: true
  - id: pipeline-as-device
    match: 'ERROR: V4L2?: device \w+ .{0,600}!|can''t find starting number \(in the name of file\): \w+ .{0,600}!'
    examples: ['VIDEOIO ERROR: V4L: device nvarguscamerasrc ! nvvidconv ! appsink: Unable to query number of channels']
    cause: OpenCV could not run the GStreamer pipeline, and tried it as the name of a device or file.
    fix: End it with appsink, with no quotes inside. pip's OpenCV has no GStreamer; JetPack's has.
  - id: no-timestamps
    match: Buffer has no PTS
    examples: ['gst_qt_mux_add_buffer:<qtmux0> error: Buffer has no PTS.']
    cause: Frames reach the MP4 muxer without timestamps.
    fix: Set do-timestamp=true on the source, or use matroskamux.
  - id: opencv-no-windows
    match: The function is not implemented\. Rebuild the library with Windows, GTK|Could not load the Qt platform plugin
    examples: ['error: (-2:Unspecified error) The function is not implemented. Rebuild the library with Windows, GTK+ 2.x or Cocoa support.']
    cause: 'This OpenCV cannot open a window: it was built without one, or its Qt does not load.'
    fix: Use JetPack's OpenCV in place of pip's, or show no window.
    survivable: true
  - id: no-gpu-display
    match: 'No EGLDisplay to create EGLImage|failed to map EGLImage from NVMM|libGL error: (?:failed to load driver|No matching fbConfigs)|GLXBadContext|EGL Not found|Could not init EGL display connection|Couldn''t init EGL display|failed to open video output|/utils/display/glTexture\.cpp:\d+|failed to create glDisplay|X Error of failed request: +(?:BadValue|GLXBad\w+)|failed to create openGL display'
    examples: ['NvEGLImageFromFd: No EGLDisplay to create EGLImage']
    cause: The program needs a display on the board's own GPU, and has none, as over SSH or VNC.
    fix: Use an attached display with DISPLAY=:0, or unset DISPLAY and run headless.
    survivable: true
