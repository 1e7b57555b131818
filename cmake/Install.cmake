# What `cmake --install` copies, and the package that find_package(Stoa) reads: one for the install
# prefix and one for the build folder, at the same place in each.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# A folder of its own, so that a bare apps/ does not land in /usr/include.
set(header_folder
  "${CMAKE_INSTALL_INCLUDEDIR}/stoa-${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}")
set(proto_folder "${CMAKE_INSTALL_DATADIR}/stoa/proto")

# Sets `libraries` and `dependencies` to all that `root` links, at any depth: ours and others'.
function(stoa_walk_links root)
  set(libraries "")
  set(dependencies "")
  set(waiting ${root})
  while(waiting)
    list(POP_FRONT waiting item)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item "${item}")
    stoa_dependency_of(name "${item}")
    if(name)
      list(APPEND dependencies ${name})
    elseif(item MATCHES "^(stoa_|Stoa::)")
      get_property(name TARGET ${item} PROPERTY NAME)
      if(NOT name IN_LIST libraries)
        list(APPEND libraries ${name})
        get_property(links TARGET ${name} PROPERTY INTERFACE_LINK_LIBRARIES)
        list(APPEND waiting ${links})
      endif()
    elseif(NOT item MATCHES "^-")
      message(FATAL_ERROR "Stoa's package links ${item}, which cmake/Dependencies.cmake must declare")
    endif()
  endwhile()
  list(REMOVE_DUPLICATES dependencies)
  return(PROPAGATE libraries dependencies)
endfunction()

set(exported "")
set(needs "")
foreach(component IN ITEMS client db apps testing)
  stoa_walk_links(Stoa::${component})
  list(GET libraries 0 library)
  set_property(TARGET ${library} PROPERTY EXPORT_NAME ${component})
  list(APPEND exported ${libraries})
  list(JOIN dependencies " " dependencies)
  string(APPEND needs "set(Stoa_${component}_NEEDS ${dependencies})\n")
endforeach()
list(REMOVE_DUPLICATES exported)

foreach(library IN LISTS exported)
  foreach(property IN ITEMS INTERFACE_INCLUDE_DIRECTORIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES)
    get_property(folders TARGET ${library} PROPERTY ${property})
    if(folders)
      set_property(TARGET ${library} PROPERTY ${property} "$<BUILD_INTERFACE:${folders}>")
    endif()
  endforeach()
endforeach()

get_property(programs GLOBAL PROPERTY STOA_PROGRAMS)
if(programs)
  install(TARGETS ${programs})
  # What `stoa new` writes links these, also from the build folder.
  add_dependencies(stoa ${exported})
endif()

install(TARGETS ${exported} EXPORT StoaTargets
  ARCHIVE DESTINATION "${CMAKE_INSTALL_LIBDIR}/stoa"
  INCLUDES DESTINATION "${header_folder}")
install(EXPORT StoaTargets NAMESPACE Stoa:: DESTINATION "${STOA_PACKAGE_FOLDER}")
export(EXPORT StoaTargets NAMESPACE Stoa:: FILE "${STOA_PACKAGE_FOLDER}/StoaTargets.cmake")

install(DIRECTORY db/include/stoa apps DESTINATION "${header_folder}"
  FILES_MATCHING PATTERN *.h PATTERN internal EXCLUDE PATTERN starter EXCLUDE PATTERN web EXCLUDE)
install(DIRECTORY db/rpc/proto/ DESTINATION "${proto_folder}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/stoa")

foreach(module IN ITEMS Apps Dependencies Find)
  configure_file(cmake/${module}.cmake "${STOA_PACKAGE_FOLDER}/${module}.cmake" COPYONLY)
  install(FILES cmake/${module}.cmake DESTINATION "${STOA_PACKAGE_FOLDER}")
endforeach()
configure_file(cmake/StoaConfig.cmake.in "${STOA_PACKAGE_FOLDER}/StoaConfig.cmake" @ONLY)
# Before 1.0, a minor version may change the API.
write_basic_package_version_file("${STOA_PACKAGE_FOLDER}/StoaConfigVersion.cmake"
  COMPATIBILITY SameMinorVersion)
install(FILES
  "${PROJECT_BINARY_DIR}/${STOA_PACKAGE_FOLDER}/StoaConfig.cmake"
  "${PROJECT_BINARY_DIR}/${STOA_PACKAGE_FOLDER}/StoaConfigVersion.cmake"
  DESTINATION "${STOA_PACKAGE_FOLDER}")
