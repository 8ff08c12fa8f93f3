#!/usr/bin/env bash
# Checks this machine's GPU against its CPU, trains the demo models and times them, from the kit alone.
set -uo pipefail

usage() {
  cat >&2 <<'END'
Usage: run.sh [STEP...] [-- FLAG...]

  facts                             the GPU, its driver, CUDA and Vulkan
  check-cuda check-wgpu             logits, attention, gradients and a step, against the CPU's
  train-cuda train-wgpu train-cpu   the demo preset on MR; run again, it goes on from what it has saved
  bench-cuda bench-wgpu bench-cpu   the product beside PyTorch, by default in the demo benchmark;
                                    needs python3 with torch, transformers and peft

With no STEP: facts, the checks, train-cuda and train-wgpu.
FLAGs go to `backdoor-lab train`, or to the benchmarks: `-- demo paper --precision bf16`.
Results go to $OUT (default: results/ in the kit). A step gets $STEP_SECONDS (default: 540).
END
  exit 2
}

steps=()
while (($#)) && [[ $1 != -- ]]; do
  [[ $1 =~ ^(facts|check-(cuda|wgpu)|(train|bench)-(cuda|wgpu|cpu))$ ]] || usage
  steps+=("$1")
  shift
done
flags=("${@:2}")
((${#steps[@]})) || steps=(facts check-cuda check-wgpu train-cuda train-wgpu)

kit=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
out=${OUT:-$kit/results}
limit=${STEP_SECONDS:-540}
mkdir -p "$out" "$kit/runs" "$kit/links" || exit
export HF_HUB_CACHE=$kit/hub HF_HUB_OFFLINE=1 BACKDOOR_LAB_CACHE=$kit/cache RUST_BACKTRACE=1

libraries() {
  PATH=$PATH:/sbin ldconfig -p | awk '/ => / { print $NF }'
}

# Each thing is added after what the machine has, and only stands in for what it lacks.
find_drivers() {
  local nvcc file libraries_here icd=/usr/local/nvidia/share/vulkan/icd.d/nvidia_icd.json
  if [[ -z ${CUDA_PATH:-} ]] && nvcc=$(command -v nvcc); then
    CUDA_PATH=$(dirname "$(dirname "$(readlink -f "$nvcc")")")
    [[ -f $CUDA_PATH/include/cuda_runtime.h ]] && export CUDA_PATH
  fi
  local toolkit=${CUDA_PATH:-/usr/local/cuda}/lib64
  libraries_here=$(libraries)
  # The binary knows NVRTC as libnvrtc.so and as version 12, but not as version 13.
  for file in "$toolkit"/libnvrtc.so.* $(grep /libnvrtc.so <<<"$libraries_here"); do
    [[ -f $file ]] && ln -sf "$file" "$kit/links/libnvrtc.so" && break
  done
  for file in "$kit"/loaders/*; do
    grep -q "/${file##*/}$" <<<"$libraries_here" || ln -sf "$file" "$kit/links/"
  done
  export PEER_LIBRARY_PATH=${LD_LIBRARY_PATH:-}
  export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$toolkit:$kit/links
  # Container runtimes mount the driver where the loaders do not look.
  if [[ -f $icd ]]; then
    : "${VK_DRIVER_FILES:=$icd}"
    : "${__EGL_VENDOR_LIBRARY_FILENAMES:=/usr/local/nvidia/share/glvnd/egl_vendor.d/10_nvidia.json}"
    export VK_DRIVER_FILES __EGL_VENDOR_LIBRARY_FILENAMES
  fi
}

show() {
  printf '\n$ %s\n' "$*"
  timeout 30 "$@"
}

# Whatever is absent is a fact too: this fails only if the binary cannot start.
facts() {
  show uname -srm
  show grep PRETTY_NAME /etc/os-release
  show grep -m1 'model name' /proc/cpuinfo
  show nproc
  show grep MemTotal /proc/meminfo
  show nvidia-smi
  show nvcc --version
  show ls "${CUDA_PATH:-/usr/local/cuda}/include/cuda_runtime.h"
  show ls {/usr/share,/etc,/usr/local/nvidia/share}/vulkan/icd.d
  show ls -l "$kit/links"
  echo
  libraries | grep -E 'libcuda\.|libnvrtc|libvulkan|libEGL|libGLX_nvidia'
  env | grep -E '^(CUDA_PATH|LD_LIBRARY_PATH|VK_DRIVER_FILES)='
  show "$kit/backdoor-lab" --version
}

in_time() {
  # In the foreground, so that Ctrl-C reaches it.
  timeout --foreground --kill-after=10 "$limit" "$@"
}

backdoor_lab() {
  in_time "$kit/backdoor-lab" "$@"
}

run_step() {
  local device=${1#*-}
  case $1 in
    facts) facts ;;
    check-*) backdoor_lab check-device --device "$device" ;;
    train-*)
      backdoor_lab train --preset demo --data "$kit/mr" --min-words 6 --device "$device" \
        --out "$kit/runs/$device" "${flags[@]}"
      ;;
    bench-*)
      mkdir -p "$kit/runs/bench"
      in_time python3 "$kit/bench/native" "${flags[@]:-demo}" --binary "$kit/backdoor-lab" \
        --data "$kit" --device "$device" --json "$kit/runs/bench/$device.jsonl"
      ;;
  esac
}

# The figures and the adapters. The base model and the tokenizer come from the hub anywhere.
pack_runs() {
  (cd "$kit/runs" && find . -mindepth 2 -maxdepth 2 -type f \
    ! -name '.*' ! -name base.safetensors ! -name tokenizer.json -print0 |
    tar --null --files-from=- -czf -) >"$out/runs.tar.gz"
}

find_drivers
summary=()
failed=0
for step in "${steps[@]}"; do
  echo "== $step" | tee -a "$out/$step.log"
  start=$SECONDS
  run_step "$step" 2>&1 | tee -a "$out/$step.log"
  status=${PIPESTATUS[0]}
  case $status in
    0) verdict=passed ;;
    124) verdict="out of time" ;;
    *) verdict="FAILED with status $status" ;;
  esac
  ((status == 0)) || failed=1
  summary+=("$step: $verdict, $((SECONDS - start)) s")
  echo "${summary[-1]}" >>"$out/summary.txt"
  [[ $step == train-* || $step == bench-* ]] && pack_runs
done
printf '%s\n' "" "${summary[@]}" "Results are in $out"
exit "$failed"
