include: loop.yaml
