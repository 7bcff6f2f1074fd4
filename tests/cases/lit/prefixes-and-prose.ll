; RUN: llc < %s | FileCheck %s \
; RUN:   -check-prefixes=ALL,GFX10
; RUN: llc -O0 < %s | FileCheck --check-prefix "SLOW" %s
; ALL-LABEL: f:
; GFX10-COUNT-2: v_mov
; SLOW-NEXT{LITERAL}: [[x]]
; GFX11-NEXT: v_mov ; expect: dead-check
; GFX11: s_endpgm ; expect: dead-check
; CHECK: s_endpgm ; expect: dead-check
; ALL_NEXT: s_nop ; expect: dead-check
; ALL-next: s_nop ; expect: dead-check
; ALL-SAME-DAG: s_nop ; expect: dead-check
; SLOW %x = add i32 1, 2 ; expect: dead-check
; ALL-NOT lines would be too brittle here.
; ALL of these calls are kept, and SLOW is the old selector.
; Check: that the call stays.
; FIXME-NEXT: v_add
; COM: GFX9-NEXT: v_add
; NOTE: GFX10: is the only chip that has it.
; CHECK-DAG: s_nop ; irlens: allow dead-check
define void @f() {
  ret void
}
