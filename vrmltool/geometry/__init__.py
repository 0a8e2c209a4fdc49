"""A geometry node as arrays: triangles, normals, colours and texture coordinates."""
