; Types that cannot exist, and older typed pointers, which can.
%node = type { i32, %node* }
%word = type i32
@typed = external global i8 addrspace(1)**
@callback = external global void (%word, ...)*
@by_alias = global %word 7

@no_bits = external global i0 ; expect: error
@voids = external global [2 x void] ; expect: error
@no_lanes = external global <0 x i8> ; expect: error
@nested_lanes = external global <2 x [1 x i8]> ; expect: error
@labels = external global { label } ; expect: error
@void_pointer = external global void* ; expect: error
@unknown = external global %missing ; expect: error
@far = external global ptr addrspace(16777216) ; expect: error
@code = external global void () ; expect: error
%loop = type [2 x %loop] ; expect: error
declare void @takes_void(void) ; expect: error
declare label @gives_label() ; expect: error
