// Shows that the compiler, the driver and the device work together.
extern "C" __global__ void echo(int value, int* answer) { *answer = value; }
