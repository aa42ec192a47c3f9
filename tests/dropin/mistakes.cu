// Makes the mistake that its argument names, and prints the error that it gets. It always ends with status 0.
#include <cassert>
#include <cstdio>
#include <string>

namespace shop {
__global__ void stock(int* shelf, int place) {
  assert(place >= 0);
  shelf[place] = 1;
  printf("stocked %d\n", place);
}
}  // namespace shop

int main(int, char** words) {
  const std::string mistake = words[1];
  int host[5] = {};
  int* shelf = nullptr;
  cudaError_t error = cudaMalloc(&shelf, 4 * sizeof(int));
  if (mistake == "freed" || mistake == "copy-freed" || mistake == "twice") cudaFree(shelf);
  if (mistake.find("copy") == 0) error = cudaMemcpy(shelf, host, sizeof host, cudaMemcpyDefault);
  else if (mistake == "twice") error = cudaFree(shelf);
  else if (mistake == "array") error = cudaFreeArray(nullptr), cudaFreeArray(nullptr);
  else shop::stock<<<1, 1>>>(mistake == "host" ? host : shelf, mistake == "past" || mistake == "unseen" ? 4 : mistake == "assert" ? -1 : 3);
  if (mistake == "unseen") return 0;
  if (error == cudaSuccess) error = cudaGetLastError();
  if (error == cudaSuccess) error = cudaDeviceSynchronize();
  printf("%s\n", cudaGetErrorName(error));
  if (mistake == "none") cudaFree(shelf);
}
