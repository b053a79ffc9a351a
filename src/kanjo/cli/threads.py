"""How many cores a command uses."""

import os

import psutil


def undo_launcher_default() -> None:
    """`accelerate launch` leaves each process one thread, even alone on a CPU. A number that the user chose stands."""
    if os.environ.get("OMP_NUM_THREADS") != "1" or "ACCELERATE_MIXED_PRECISION" not in os.environ:
        return
    try:
        launcher = psutil.Process(os.getppid())
        if "OMP_NUM_THREADS" in launcher.environ() or "cpu_threads" in " ".join(launcher.cmdline()).replace("-", "_"):
            return
    except psutil.Error:
        return
    cores = psutil.cpu_count(logical=False) or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    import torch

    torch.set_num_threads(max(1, cores // int(os.environ.get("LOCAL_WORLD_SIZE", "1"))))
