a: !important
