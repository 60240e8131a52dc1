"""The emulated address space. Each region has 4 GiB of its own, so a stray access hits nothing."""

IMAGE, OUT, IN, ARGUMENTS, SCRATCH, APERTURE = (n << 32 for n in range(1, 7))
WAVE_OFFSET = 0x40000  # of this wave's part of SCRATCH
