never call a1
