"""The files by which a Jetson identifies itself, in the forms that real boards have them."""

from jetfarm.files import write_atomic

HEADER = "usr/include/aarch64-linux-gnu/NvInferVersion.h"


def release(major, revision):
    return (
        f"# R{major} (release), REVISION: {revision}, GCID: 29818004, BOARD: t210ref, EABI: aarch64, DATE: Sat Feb 19\n"
    )


def header(*parts):
    names = ("MAJOR", "MINOR", "PATCH", "BUILD")
    return "".join(
        f"#define NV_TENSORRT_{name} {part} //!< Its version.\n" for name, part in zip(names, parts, strict=True)
    )


def dpkg_status(packages, removed=()):
    states = {name: "deinstall ok config-files" if name in removed else "install ok installed" for name in packages}
    return "".join(f"Package: {name}\nStatus: {states[name]}\nVersion: {packages[name]}\n\n" for name in packages)


def board(compatible, ram_mb, packages, **files):
    return {
        "proc/device-tree/compatible": "".join(f"nvidia,{name}\0" for name in compatible.split()),
        "proc/meminfo": f"MemTotal:        {ram_mb << 10} kB\nMemAvailable:    1048576 kB\n",
        "var/lib/dpkg/status": dpkg_status({"bash": "4.4"} | packages),
    } | {{"l4t": "etc/nv_tegra_release", "header": HEADER}[name]: text for name, text in files.items()}


NANO = board(
    "p3449-0000-b00+p3448-0000-b00 jetson-nano tegra210",
    3964,
    {"libnvinfer8": "8.2.1-1+cuda10.2", "cuda-cudart-10-2": "10.2.300-1"},
    l4t=release(32, "7.1"),
    header=header(8, 2, 1, 8),
) | {
    "proc/device-tree/model": "NVIDIA Jetson Nano Developer Kit\0",
    "proc/swaps": "Filename Type Size Used Priority\n/dev/zram0 partition 507408 0 5\n/swapfile file 4194304 0 -1\n",
    "usr/sbin/nvpmodel": "#!/bin/sh\necho 'NVPM WARN: fan mode is not set!'; echo 'NV Power Mode: MAXN'; echo 0\n",
    "sys/class/thermal/thermal_zone0/type": "GPU-therm\n",
    "sys/class/thermal/thermal_zone0/temp": "41500\n",
    "sys/class/thermal/thermal_zone1/type": "PMIC-Die\n",
    "sys/class/thermal/thermal_zone1/temp": "100000\n",
    "sys/class/thermal/thermal_zone2/temp": "-256000\n",
    "sys/class/devfreq/57000000.gpu/cur_freq": "921600000\n",
    "sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq": "1479000\n",
}


def lay_out(root, files):
    """Returns the environment in which the agent reads them."""
    for name, text in files.items():
        write_atomic(root / name, text, 0o777)
    return {"JETFARM_SYSTEM_ROOT": str(root)}


def memory_files(folder, available_mb, kills=None, limit_mb=None):
    """A JETFARM_SYSTEM_ROOT with 4000 MB of RAM. With no `kills`, its kernel is too old to count them."""
    root = folder / "system"
    meminfo = f"MemTotal: {4000 << 10} kB\nMemAvailable: {available_mb << 10} kB\n"
    write_atomic(root / "proc/meminfo", meminfo)
    write_atomic(root / "proc/vmstat", "pgfault 7\n" + ("" if kills is None else f"oom_kill {kills}\n"))
    write_atomic(root / "sys/fs/cgroup/memory.max", "max" if limit_mb is None else str(limit_mb << 20))
    return root
