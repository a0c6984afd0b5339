typedef struct {
  int x, y;
} Pair;

kernel void choose(global Pair *out, int n) {
  Pair pair = {0, 0};
  if (n == 0)
    pair.x = 66;
  else
    pair.x = 0;
  *out = pair;
}
