// Writes nothing. A query counts the samples that pass the depth test.

void main() {
}
