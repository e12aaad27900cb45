#!/bin/sh
# Splits one run across a Slurm job array, and merges the parts when all have finished.
# Usage: examples/slurm-array.sh SHARDS RESULTS.json [ARGUMENTS OF ulpscope run...]
# sbatch takes its own settings from the environment, as in SBATCH_PARTITION or SBATCH_GPUS.
# ULPSCOPE names the program if it is not on the PATH. The folder must be shared by the nodes.
set -eu
program=${ULPSCOPE:-ulpscope}
case ${1:?give the number of shards} in
part)
    shards=$2 results=$3
    shift 3
    # A task that is requeued goes on from where it was.
    exec "$program" run --shard "$SLURM_ARRAY_TASK_ID/$shards" --resume \
        --json "$results.parts/$SLURM_ARRAY_TASK_ID.json" "$@"
    ;;
merge)
    exec "$program" merge "$2".parts/*.json --json "$2"
    ;;
*)
    results=${2:?give the results file}
    mkdir "$results.parts"
    array=$(sbatch --parsable --array "1-$1" --requeue --output "$results.parts/%a.log" "$0" part "$@")
    # After any outcome, so that a missing part is named in the log.
    sbatch --dependency "afterany:${array%%;*}" --output "$results.parts/merge.log" "$0" merge "$results"
    ;;
esac
