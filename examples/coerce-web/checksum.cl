typedef unsigned char uchar16 __attribute__((ext_vector_type(16)));

// Each work-item folds its share of the rows into one.
kernel void checksum(global const uchar16 *rows, global uchar16 *sums, int count) {
  int item = __builtin_amdgcn_workitem_id_x();
  uchar16 sum = (uchar16)(0x5a);
  for (int row = item; row < count; row += 64)
    sum = (sum ^ rows[row]) + (uchar16)(1);
  sums[item] = sum;
}
