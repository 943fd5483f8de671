// The same work behind a downcall and behind JNI.
int add(int left, int right) { return left + right; }

int Java_recent_Foreign_add(void* env, void* type, int left, int right) { return left + right; }
