; Only a struct may be mentioned before its definition ends, even behind a `*`.
%itself = type [1 x %itself*] ; expect: invalid-type
%callback = type i8 (%callback*)* ; expect: invalid-type
%holder = type { %bytes* } ; expect: type-defined-later
%bytes = type [1 x i8]
%list = type { %list*, %bytes* }
