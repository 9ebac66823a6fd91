; Hooks for Tauri's Windows installer.

; Servers started by Cursor keep the launcher running. Windows can rename a running executable, but
; cannot replace or delete it, so rename it and copy it back to the original path.
!macro RELEASE_LAUNCHER
  Delete "$INSTDIR\mcpdesk.*.old"
  ${If} ${FileExists} "$INSTDIR\mcpdesk.exe"
    Push $0
    System::Call "kernel32::GetTickCount() i .r0"
    Rename "$INSTDIR\mcpdesk.exe" "$INSTDIR\mcpdesk.$0.old"
    CopyFiles /SILENT "$INSTDIR\mcpdesk.$0.old" "$INSTDIR\mcpdesk.exe"
    Delete "$INSTDIR\mcpdesk.$0.old"
    Pop $0
  ${EndIf}
  ClearErrors
!macroend

!macro USER_PATH OPTIONS
  Push $0
  nsExec::ExecToLog '"$INSTDIR\mcpdesk.exe" user-path ${OPTIONS}'
  Pop $0
  Pop $0
!macroend

!macro NSIS_HOOK_PREINSTALL
  !insertmacro RELEASE_LAUNCHER
!macroend

!macro NSIS_HOOK_POSTINSTALL
  !insertmacro USER_PATH ""
!macroend

!macro NSIS_HOOK_PREUNINSTALL
  !insertmacro USER_PATH --remove
  !insertmacro RELEASE_LAUNCHER
!macroend
