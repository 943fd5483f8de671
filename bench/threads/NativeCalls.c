int add(int left, int right) { return left + right; }

int Java_NativeCalls_add(void* env, void* type, int left, int right) { return left + right; }
