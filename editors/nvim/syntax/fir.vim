" The server's semantic tokens refine this.
if exists('b:current_syntax') | finish | endif

syntax match firNumber /-\=\<\%(0x\x\+\|\d\+\%(\.\d*\%([eE][-+]\=\d\+\)\=\)\=\)/
syntax match firOperation /\<\l\w*\%(\.\w\+\)\+/
syntax match firType /![[:alnum:]_$.]\+\|\%(\<\|x\@<=\)\%([su]\=i\|b\=f\)\d\+\>/
syntax keyword firOperation module return call
syntax keyword firType index none complex tuple vector
syntax region firString start=/"/ skip=/\\./ end=/"\|$/
syntax match firValue /%[-[:alnum:]_$.#]\+/
syntax match firBlock /\^[-[:alnum:]_$.]\+/
syntax match firSymbol /@\%([[:alnum:]_$.]\+\|"[^"]*"\)/
syntax match firAttribute /#[[:alnum:]_$.]\+/
syntax match firDirective +\%(//\s*\)\@<=\u[[:upper:][:digit:]_-]\+:+ contained
syntax match firComment +//.*+ contains=firDirective,@Spell

highlight default link firAttribute PreProc
highlight default link firBlock Label
highlight default link firComment Comment
highlight default link firDirective SpecialComment
highlight default link firNumber Number
highlight default link firOperation Statement
highlight default link firString String
highlight default link firSymbol Function
highlight default link firType Type
highlight default link firValue Identifier

let b:current_syntax = 'fir'
