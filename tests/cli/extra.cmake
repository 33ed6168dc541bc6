if(TARGET oclinalg-cli)
    add_dependencies(test-cli oclinalg-cli examples)
endif()
