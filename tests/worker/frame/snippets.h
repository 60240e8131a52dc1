/* Lines of MIR, so that a test reads as the program that it stands for. */
#pragma once

#define BLOCK(n, successors) "bb." #n ":\nsuccessors: " successors "\n"
#define LAST_BLOCK(n) "bb." #n ":\n"
#define END_PROGRAM "S_ENDPGM 0\n"

#define STACK "stack:\n"
#define LOCAL(id, size, alignment) "  - { id: " #id ", size: " #size ", alignment: " #alignment " }\n"
#define SLOT(id, size) "  - { id: " #id ", type: spill-slot, size: " #size ", alignment: 4 }\n"
#define SGPR_SLOT(id, size)                                                                                  \
    "  - { id: " #id ", type: spill-slot, size: " #size ", alignment: 4, stack-id: sgpr-spill }\n"

#define START(id) "LIFETIME_START %stack." #id "\n"
#define END(id) "LIFETIME_END %stack." #id "\n"
#define ADDRESS(vreg, id) "%" #vreg ":vgpr_32 = V_MOV_B32_e32 %stack." #id ", implicit $exec\n"
#define ESCAPE(vreg) "INLINEASM &\"\", 1, 9, %" #vreg "\n"
#define STORE_AS(address, access)                                                                            \
    "BUFFER_STORE_DWORD_OFFEN undef $vgpr0, " address                                                        \
    ", $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, implicit $exec"                                                 \
    " :: (store (s32)" access ")\n"
#define STORE(id) STORE_AS("%stack." #id, ", addrspace 5")
#define LOAD_FROM(vreg, address)                                                                             \
    "%" #vreg ":vgpr_32 = BUFFER_LOAD_DWORD_OFFEN " address                                                  \
    ", $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, implicit $exec"                                                 \
    " :: (load (s32), addrspace 5)\n"
#define LOAD(vreg, id) LOAD_FROM(vreg, "%stack." #id)
#define STORE_THROUGH(vreg) STORE_AS("%" #vreg, ", addrspace 5")

#define SAVE(kind, reg, id)                                                                                  \
    "SI_SPILL_" #kind "_SAVE " reg ", %stack." #id ", $sgpr32, 0, implicit $exec"                            \
    " :: (store (s32) into %stack." #id ", addrspace 5)\n"
#define RESTORE(kind, reg, id)                                                                               \
    reg " = SI_SPILL_" #kind "_RESTORE %stack." #id ", $sgpr32, 0, implicit $exec"                           \
        " :: (load (s32) from %stack." #id ", addrspace 5)\n"
#define SGPR_SAVE(bits, reg, id)                                                                             \
    "SI_SPILL_S" #bits "_SAVE " reg ", %stack." #id ", implicit $exec, implicit $sgpr32\n"
#define SGPR_RESTORE(bits, reg, id)                                                                          \
    reg " = SI_SPILL_S" #bits "_RESTORE %stack." #id ", implicit $exec, implicit $sgpr32\n"
#define CALL "$sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, 0, csr_amdgpu\n"
