" The server's semantic tokens refine this.
if exists('b:current_syntax') | finish | endif

syntax match llvmModifier /\<\l[[:alnum:]_]*\>/
syntax match llvmInstruction /\%(^\s\+\|^\s\+\S\+\s*=\s*\)\@<=\l[[:alnum:]_]*\>/
syntax match llvmType /\<[ib]\d\+\>/
syntax match llvmNumber /-\=\<\%([usf]\=0x\w\+\|\d\+\%(\.\d*\%([eE][-+]\=\d\+\)\=\)\=\)/
syntax keyword llvmType void ptr half bfloat float double x86_fp80 fp128 ppc_fp128 label metadata token
syntax keyword llvmConstant true false null none undef poison zeroinitializer
syntax keyword llvmInstruction define declare call
syntax region llvmString start=/[c!]\="/ end=/"\|$/
syntax match llvmLocal /%\%([-[:alnum:]_$.]\+\|"[^"]*"\)/
syntax match llvmGlobal /[@$]\%([-[:alnum:]_$.]\+\|"[^"]*"\)/
syntax match llvmMetadata /[!#^][-[:alnum:]_$.]\+/
syntax match llvmLabel /^\s*\%([-[:alnum:]_$.]\+\|"[^"]*"\):\ze\s*\%($\|;\)/
syntax match llvmDirective /\%(;\s*\)\@<=\u[[:upper:][:digit:]_-]\+:/ contained
syntax match llvmComment /;.*/ contains=llvmDirective,@Spell
syntax region llvmComment start=+/\*+ end=+\*/+

highlight default link llvmComment Comment
highlight default link llvmConstant Constant
highlight default link llvmDirective SpecialComment
highlight default link llvmGlobal Function
highlight default link llvmInstruction Statement
highlight default link llvmLabel Label
highlight default link llvmLocal Identifier
highlight default link llvmMetadata PreProc
highlight default link llvmModifier StorageClass
highlight default link llvmNumber Number
highlight default link llvmString String
highlight default link llvmType Type

let b:current_syntax = 'llvm'
