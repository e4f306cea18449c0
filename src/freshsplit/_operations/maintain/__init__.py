"""`verify`, its repair, `restore`, and the cache."""
