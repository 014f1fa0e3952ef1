#!/bin/sh
# Every program of a build becomes Debian's arm64 one, at its usual path: nvcc, g++, their parts, the linker, the shell
# and ninja. Registering qemu with the kernel would take root on the PC, so a one-line script starts each instead.
set -eu
cd "$(mktemp -d)"
chmod 755 .
find /etc/apt/sources.list* -type f -exec sed -i -E '/^(deb |Components:)/s/ main$/ main non-free/' {} +
dpkg --add-architecture arm64
apt-get update
programs="g++-11 gcc-11 cpp-11 binutils binutils-aarch64-linux-gnu ninja-build dash"
libraries="libbinutils libctf0 libctf-nobfd0 libjansson4 libc6 libgcc-s1 libstdc++6 libgmp10 libisl23 libmpc3 libmpfr6
           libzstd1 zlib1g libc6-dev linux-libc-dev libgcc-11-dev libstdc++-11-dev"
apt-get download qemu-user-static $(printf '%s:arm64 ' nvidia-cuda-toolkit $programs $libraries)

unpack() {
    deb=$1; shift
    dpkg-deb --fsys-tarfile "$deb"_*.deb | tar -x --keep-directory-symlink "$@"
}
emulate() {
    test "$(od -An -j18 -N2 -tu2 "$1")" -eq 183  # an ELF file for aarch64
    mv "$1" "$1.arm64"
    printf '#!/native-sh\nexec /usr/bin/qemu-aarch64-static -0 "$0" %s.arm64 "$@"\n' "$1" > "$1"
    chmod 755 "$1"
}

cp /bin/dash /native-sh
rm -r /usr/aarch64-linux-gnu  # the cross compiler's headers and libraries, which the arm64 g++ would search too
unpack qemu-user-static -C / ./usr/bin/qemu-aarch64-static
for package in $libraries $programs; do unpack "$package" -C /; done
unpack nvidia-cuda-toolkit ./usr/bin ./usr/lib/nvidia-cuda-toolkit/bin
cuda=/usr/local/cuda
mv usr/bin/ptxas usr/bin/cudafe++ usr/bin/fatbinary usr/lib/nvidia-cuda-toolkit/bin/nvcc $cuda/bin
mv usr/lib/nvidia-cuda-toolkit/bin/cicc $cuda/nvvm/bin

for name in nvcc ptxas cudafe++ fatbinary; do emulate "$cuda/bin/$name"; done
for name in g++-11 gcc-11 as ld.bfd; do emulate "/usr/bin/aarch64-linux-gnu-$name"; done
for name in cc1plus collect2; do emulate "/usr/lib/gcc/aarch64-linux-gnu/11/$name"; done
for program in $cuda/nvvm/bin/cicc /usr/bin/ninja /bin/dash; do emulate "$program"; done
rm -rf "$PWD" /var/lib/apt/lists/*
