"""What the operating system refused, in words and with a way out."""

import errno
import re
from collections.abc import Iterator
from pathlib import Path

from snoc.runtime.cache_folder import cache_dir
from snoc.runtime.errors import printable

_AGAIN = "and run the command again: finished work is kept."

# Only torch's allocator raises OutOfMemoryError. CUDA, cuBLAS and cuDNN allocate by themselves.
_GPU_FULL = re.compile(r"^OutOfMemoryError|(CUDA|HIP) .*out of memory|_ALLOC(ATION)?_FAILED")
GPU_WAY_OUT = "use the CPU by setting CUDA_VISIBLE_DEVICES to nothing"


def explained(error: BaseException) -> str | None:
    """None for an error that is not the system's."""
    # Libraries hide a failed write behind errors of their own: torch's is "unexpected pos".
    for cause in _system_causes(error):
        file = printable(cause.filename or "a file")
        if cause.errno in (errno.ENOSPC, errno.EDQUOT):
            return f"The disk is full, so {file} could not be written.\nFree some space, {_AGAIN}"
        if cause.errno == errno.EFBIG:
            return (
                f"The limit on a file's size was reached, so {file} could not be written.\n"
                f"Raise `ulimit -f`, or leave a FAT32 disk, whose limit is 4 GB, {_AGAIN}"
            )
    if is_gpu_full(error):
        return (
            "The GPU's memory is full.\nEnd what else uses it (`nvidia-smi` lists that), choose "
            f"smaller networks, or {GPU_WAY_OUT}."
        )
    return _refusal(error) if isinstance(error, OSError) else None


def is_gpu_full(error: BaseException) -> bool:
    described = f"{type(error).__name__}: {error}"
    return isinstance(error, RuntimeError) and bool(_GPU_FULL.search(described))


def _system_causes(error: BaseException | None) -> Iterator[OSError]:
    while error is not None:
        if isinstance(error, OSError):
            yield error
        error = error.__cause__ or error.__context__


def _refusal(error: OSError) -> str:
    if not (error.strerror and isinstance(error.filename, str | Path)):
        return error.strerror or str(error)
    cache, file = cache_dir().absolute(), Path(error.filename).absolute()
    # Making the cache may fail at a folder above it.
    if file.is_relative_to(cache) or (cache.is_relative_to(file) and not file.is_dir()):
        return (
            f"The cache {printable(cache)} cannot be used: {error.strerror} ({printable(file)}).\n"
            "Set SNOC_CACHE_DIR to a folder that you can write to."
        )
    refusal = f"{printable(error.filename)} cannot be used: {error.strerror}."
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        return f"{refusal}\nChange its permissions or its folder's, or choose another place."
    return refusal
