"""Making rules from their parts, with the defaults and checks that hold in every syntax."""
