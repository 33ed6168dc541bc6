# shellcheck shell=bash disable=SC2034,SC2154
# The run times of ci/suite. Each function installs one, and makes it the only OpenCL platform.

export XDG_CACHE_HOME=${OCLA_CI_CACHE:-$work/cache}
unset OCLA_DEVICE

# only_platform NAME LIBRARY
only_platform() {
    export OCL_ICD_VENDORS=$work/vendors/$1 OCLA_KERNEL_LOG=$work/kernels/$1.log
    mkdir -p "$OCL_ICD_VENDORS" "$work/kernels"
    echo "$2" >"$OCL_ICD_VENDORS/$1.icd"
}

use_pocl() {
    only_platform pocl "$(cat /etc/OpenCL/vendors/pocl.icd)"
}

use_gpu_kernels() {
    use_pocl
    export OCLA_KERNELS=gpu
}

# The CPU style has groups of one, which a cap would not touch.
use_capped() {
    use_gpu_kernels
    export POCL_MAX_WORK_GROUP_SIZE=64
}

use_rusticl() {
    ci/install mesa-opencl-icd
    only_platform rusticl libRusticlOpenCL.so.1
    export RUSTICL_ENABLE=llvmpipe
}

# Every process empties its log as it starts, so they share a pipe.
use_oclgrind() {
    ci/install oclgrind
    only_platform oclgrind "$(find /usr/lib -name 'liboclgrind-rt-icd.so' -print -quit)"
    findings=$logs/oclgrind.log
    mkfifo "$logs/pipe"
    cat <"$logs/pipe" >"$findings" &
    exec {pipe}>"$logs/pipe"
    export OCLGRIND_LOG=$logs/pipe OCLGRIND_DATA_RACES=1 OCLA_TEST_SMALL=1
}

# The least that a device may offer.
use_minimal() {
    use_oclgrind
    export OCLGRIND_MAX_WGSIZE=1 OCLGRIND_LOCAL_MEM_SIZE=16384
}

use_intel() {
    local prefix=${OCLA_INTEL_PREFIX:-$work/intel}
    if ! command -v micromamba >/dev/null || [[ $(uname -m) != x86_64 ]]; then
        record skipped intel "Intel's run time needs micromamba and an x86-64 machine"
        exit 0
    fi
    [[ -d $prefix/etc/OpenCL ]] || micromamba create -qy -p "$prefix" -c conda-forge intel-opencl-rt
    only_platform intel "$(cat "$prefix"/etc/OpenCL/vendors/*.icd)"
    # It needs a newer libstdc++ than the one that CLBlast would load first.
    export LD_PRELOAD=$prefix/lib/libstdc++.so.6
}

# PoCL, for programs built by ci/sanitize. Its compiler leaks, but only through C++'s new: our own
# memory and OpenCL's objects come from malloc. The leak checker misreads LLVM's thread-local data.
use_sanitized() {
    use_pocl
    # Storing a binary would make PoCL compile again, and its compiler leaks.
    export OCLA_CACHE_SIZE=0
    findings=$logs/sanitizer.log
    touch "$findings"
    echo 'leak:operator new' >"$logs/suppressions"
    export ASAN_OPTIONS=log_path=$findings:allocator_may_return_null=1:intercept_tls_get_addr=0
    export LSAN_OPTIONS=suppressions=$logs/suppressions:print_suppressions=0
    export UBSAN_OPTIONS=log_path=$findings:print_stacktrace=1
}
