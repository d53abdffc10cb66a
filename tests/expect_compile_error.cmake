# Passes if COMPILER rejects SOURCE with a message that matches the file's first line, "// error: <regex>".
file(READ "${SOURCE}" text)
if(NOT text MATCHES "^// error: ([^\n]+)")
  message(FATAL_ERROR "${SOURCE} must begin with '// error: <regex>'")
endif()
set(expected "${CMAKE_MATCH_1}")

set(tests "${CMAKE_CURRENT_LIST_DIR}")
set(ENV{LC_ALL} C)
execute_process(COMMAND "${COMPILER}" -std=c++20 -fsyntax-only -DFLUIDPDE_ONE_INSTRUCTION_SET "-I${tests}/../include"
                        "-I${tests}" "-I${tests}/simt" "${SOURCE}"
                RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
if(status EQUAL 0)
  message(FATAL_ERROR "${SOURCE} compiled, but must fail with: ${expected}")
elseif(NOT output MATCHES "${expected}")
  message(NOTICE "${output}")
  message(FATAL_ERROR "${SOURCE} failed, but not with: ${expected}")
endif()
