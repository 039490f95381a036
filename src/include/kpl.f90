! kpl for Fortran 2018: a module over kpl.h. Compile this file with your program, and link to libkpl.
!
! Names.   A procedure has the name of its C function, and kpl.h gives its ownership and blocking. Blanks at the end of
!          a string are dropped. Each object has its C pointer as `handle`, for the functions that are not bound here.
! Errors.  A procedure that can fail has an optional `stat`, which gets KPL_OK or a KPL_ERROR_ code; kpl_error() then
!          has the words. Without `stat`, a failure prints them and stops the program.
! Indices. Views and policies have Fortran's bounds, first to last, so u(i, j) in a body is u(i, j) in the program.
module kpl
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private

  public :: kpl_version, kpl_error, kpl_engine_create, kpl_engine_destroy, kpl_configure, kpl_fence, kpl_release
  public :: kpl_view_wrap, kpl_view_create, kpl_view_mirror, kpl_deep_copy, kpl_save
  public :: kpl_do, kpl_teams, kpl_arg, kpl_parallel_for, kpl_parallel_reduce, kpl_parallel_scan
  public :: kpl_graph_begin, kpl_graph_end, kpl_graph_launch, kpl_region_push, kpl_region_pop

  ! ---- Constants ----

  integer(c_int), parameter, public :: KPL_MAX_RANK = 8
  integer(c_int), parameter, public :: KPL_OK = 0, KPL_ERROR_ARGUMENT = 1, KPL_ERROR_MEMORY = 2, KPL_ERROR_SOURCE = 3
  integer(c_int), parameter, public :: KPL_ERROR_UNAVAILABLE = 4, KPL_ERROR_DEVICE = 5, KPL_ERROR_IO = 6
  integer(c_int), parameter, public :: KPL_ERROR_KERNEL = 7
  integer(c_int), parameter, public :: KPL_MEMORY_DEVICE = 0, KPL_MEMORY_HOST = 1, KPL_MEMORY_PINNED = 2
  integer(c_int), parameter, public :: KPL_MEMORY_MANAGED = 3
  integer(c_int), parameter, public :: KPL_MATH_STRICT = 0, KPL_MATH_CONTRACT = 1, KPL_MATH_FAST = 2
  integer(c_int), parameter :: KPL_LAYOUT_LEFT = 2, KPL_LAYOUT_STRIDE = 3, KPL_MIRROR_REUSE = 1, KPL_MIRROR_COPY = 2
  integer(c_int), parameter :: KPL_RANGE = 0, KPL_MDRANGE = 1, KPL_TEAM = 2, KPL_ARG_VIEW = 0, KPL_ARG_SCALAR = 1
  integer(c_int), parameter :: KPL_PATTERN_FOR = 0, KPL_PATTERN_REDUCE = 1, KPL_PATTERN_SCAN = 2

  ! ---- The structs of kpl.h. c_name is its kpl_name ----

  type, bind(c), public :: kpl_policy
    integer(c_size_t) :: size = 0
    integer(c_int) :: kind = KPL_RANGE, rank = 0
    integer(c_int64_t) :: lo(KPL_MAX_RANK) = 0, hi(KPL_MAX_RANK) = 0
    type(c_ptr) :: space = c_null_ptr, names(KPL_MAX_RANK) = c_null_ptr
    integer(c_int64_t) :: team_size = 0, vector_length = 0
    logical(c_bool) :: dynamic = .false.
    integer(c_int64_t) :: chunk = 0, tile(KPL_MAX_RANK) = 0, step = 0
    type(c_ptr) :: list = c_null_ptr
  end type

  type, bind(c) :: c_hooks
    integer(c_size_t) :: size = 0
    type(c_ptr) :: data = c_null_ptr
    type(c_funptr) :: locate = c_null_funptr, reclaim = c_null_funptr, report = c_null_funptr, warn = c_null_funptr
    type(c_funptr) :: fail = c_null_funptr, closing = c_null_funptr
  end type

  type, bind(c) :: c_type
    type(c_ptr) :: name
    integer(c_int) :: kind
    integer(c_size_t) :: size, alignment
    integer(c_int64_t) :: count
    type(c_ptr) :: fields, element
  end type

  type, bind(c) :: c_view_options
    integer(c_size_t) :: size = 0
    type(c_ptr) :: label = c_null_ptr, space = c_null_ptr
    integer(c_int) :: memory = KPL_MEMORY_DEVICE, layout = 0
    type(c_ptr) :: strides = c_null_ptr, begins = c_null_ptr
    logical(c_bool) :: uninitialized = .false.
    type(c_funptr) :: release = c_null_funptr
    type(c_ptr) :: owner = c_null_ptr
    logical(c_bool) :: read_only = .false.
  end type

  type, bind(c) :: c_view_facts
    type(c_ptr) :: label, type, space
    integer(c_int) :: memory, layout, rank
    logical(c_bool) :: contiguous
    type(c_ptr) :: data
    integer(c_int64_t) :: size, extents(KPL_MAX_RANK), strides(KPL_MAX_RANK), begins(KPL_MAX_RANK)
    type(c_ptr) :: pending
    logical(c_bool) :: read_only
  end type

  type, bind(c) :: c_arg
    type(c_ptr) :: name
    integer(c_int) :: kind
    type(c_ptr) :: value, type
  end type

  type, bind(c) :: c_named
    type(c_arg) :: arg
    integer(c_int64_t) :: number
  end type

  type, bind(c) :: c_launch
    integer(c_size_t) :: size = 0
    type(c_ptr) :: label = c_null_ptr, policy = c_null_ptr, body = c_null_ptr, args = c_null_ptr
    integer(c_int) :: arg_count = 0
    type(c_ptr) :: use = c_null_ptr
    integer(c_int) :: use_count = 0, math = KPL_MATH_STRICT, checking = 0
    type(c_ptr) :: reducer = c_null_ptr, result = c_null_ptr, into = c_null_ptr
    integer(c_int) :: into_count = 0
    type(c_ptr) :: checks = c_null_ptr
  end type

  type, bind(c) :: c_statement
    integer(c_size_t) :: size = 0
    type(c_ptr) :: file = c_null_ptr
    integer(c_int) :: line = 0, pattern = KPL_PATTERN_FOR
    type(c_ptr) :: label = c_null_ptr, policy = c_null_ptr, body = c_null_ptr, args = c_null_ptr
    integer(c_int) :: arg_count = 0
    type(c_ptr) :: reducer = c_null_ptr, type = c_null_ptr, result = c_null_ptr, rest = c_null_ptr
  end type

  ! ---- The functions of kpl.h ----

  interface
    type(c_ptr) function c_version() bind(c, name="kpl_version")
      import
    end function
    type(c_ptr) function c_error(engine) bind(c, name="kpl_error")
      import
      type(c_ptr), value :: engine
    end function
    subroutine c_error_set(engine, words) bind(c, name="kpl_error_set")
      import
      type(c_ptr), value :: engine
      character(kind=c_char), intent(in) :: words(*)
    end subroutine
    integer(c_int) function c_engine_create(hooks, engine) bind(c, name="kpl_engine_create")
      import
      type(c_hooks), intent(in) :: hooks
      type(c_ptr), intent(out) :: engine
    end function
    subroutine c_engine_destroy(engine) bind(c, name="kpl_engine_destroy")
      import
      type(c_ptr), value :: engine
    end subroutine
    integer(c_int) function c_configure(engine, key, value) bind(c, name="kpl_configure")
      import
      type(c_ptr), value :: engine
      character(kind=c_char), intent(in) :: key(*), value(*)
    end function
    subroutine c_release(object) bind(c, name="kpl_release")
      import
      type(c_ptr), value :: object
    end subroutine
    integer(c_int) function c_fence(engine, space, label) bind(c, name="kpl_fence")
      import
      type(c_ptr), value :: engine, space, label
    end function
    integer(c_int) function c_source_create(engine, text, length, use, use_count, source) &
        bind(c, name="kpl_source_create")
      import
      type(c_ptr), value :: engine, use
      character(kind=c_char), intent(in) :: text(*)
      integer(c_size_t), value :: length
      integer(c_int), value :: use_count
      type(c_ptr), intent(out) :: source
    end function
    integer(c_int) function c_type_get(engine, name, type) bind(c, name="kpl_type_get")
      import
      type(c_ptr), value :: engine
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: type
    end function
    integer(c_int) function c_view_create(engine, type, rank, extents, options, view) bind(c, name="kpl_view_create")
      import
      type(c_ptr), value :: engine, type
      integer(c_int), value :: rank
      integer(c_int64_t), intent(in) :: extents(*)
      type(c_view_options), intent(in) :: options
      type(c_ptr), intent(out) :: view
    end function
    integer(c_int) function c_view_wrap(engine, data, type, rank, extents, options, view) bind(c, name="kpl_view_wrap")
      import
      type(c_ptr), value :: engine, data, type
      integer(c_int), value :: rank
      integer(c_int64_t), intent(in) :: extents(*)
      type(c_view_options), intent(in) :: options
      type(c_ptr), intent(out) :: view
    end function
    type(c_ptr) function c_view_describe(view) bind(c, name="kpl_view_describe")
      import
      type(c_ptr), value :: view
    end function
    integer(c_int) function c_view_mirror(engine, view, space, memory, flags, mirror) bind(c, name="kpl_view_mirror")
      import
      type(c_ptr), value :: engine, view, space
      integer(c_int), value :: memory, flags
      type(c_ptr), intent(out) :: mirror
    end function
    integer(c_int) function c_view_wait(engine, view) bind(c, name="kpl_view_wait")
      import
      type(c_ptr), value :: engine, view
    end function
    integer(c_int) function c_deep_copy(engine, space, to, from) bind(c, name="kpl_deep_copy")
      import
      type(c_ptr), value :: engine, space, to, from
    end function
    integer(c_int) function c_save(engine, path, view) bind(c, name="kpl_save")
      import
      type(c_ptr), value :: engine, view
      character(kind=c_char), intent(in) :: path(*)
    end function
    integer(c_int) function c_execute(engine, statement) bind(c, name="kpl_execute")
      import
      type(c_ptr), value :: engine
      type(c_statement), intent(in) :: statement
    end function
    integer(c_int) function c_graph_begin(engine) bind(c, name="kpl_graph_begin")
      import
      type(c_ptr), value :: engine
    end function
    integer(c_int) function c_graph_end(engine, graph) bind(c, name="kpl_graph_end")
      import
      type(c_ptr), value :: engine
      type(c_ptr), intent(out) :: graph
    end function
    logical(c_bool) function c_graph_recording(engine) bind(c, name="kpl_graph_recording")
      import
      type(c_ptr), value :: engine
    end function
    integer(c_int) function c_graph_launch(engine, graph, times) bind(c, name="kpl_graph_launch")
      import
      type(c_ptr), value :: engine, graph
      integer(c_int64_t), value :: times
    end function
    integer(c_int) function c_region_push(engine, name) bind(c, name="kpl_region_push")
      import
      type(c_ptr), value :: engine
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int) function c_region_pop(engine) bind(c, name="kpl_region_pop")
      import
      type(c_ptr), value :: engine
    end function
  end interface

  ! ---- The C library, and the C side of Fortran's own ----

  interface
    integer(c_size_t) function strlen(string) bind(c)
      import
      type(c_ptr), value :: string
    end function
    ! Subscripts start at 0.
    type(c_ptr) function address_of(array, subscripts) bind(c, name="CFI_address")
      import
      type(*), intent(in), target :: array(..)
      integer(c_ptrdiff_t), intent(in) :: subscripts(*)
    end function
    ! C is given the array's descriptor, which the standard starts with an address and the size of an element.
    subroutine read_descriptor(words, array, bytes) bind(c, name="memmove")
      import
      integer(c_size_t), intent(out) :: words(*)
      type(*), intent(in), target :: array(..)
      integer(c_size_t), value :: bytes
    end subroutine
  end interface

  ! ---- Objects ----

  type, public :: kpl_engine
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: kpl_view
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: kpl_graph
    type(c_ptr) :: handle = c_null_ptr
  end type

  ! kpl_arg(name, value) is a view, or a copy of a number or a logical. Integers become int64_t, as in C.
  type :: kpl_arg
    private
    character(256, c_char) :: name = c_null_char
    character(11, c_char) :: type = ""
    type(c_ptr) :: view = c_null_ptr
    integer(c_int64_t) :: number(2) = 0
  end type

  interface kpl_arg
    module procedure named
  end interface

  ! kpl_view_wrap(engine, label, array, view [, memory]) makes a view of the array itself, with its bounds. The array
  ! must be a target or a pointer, and must not move while the view lives. `memory` is by default KPL_MEMORY_HOST.
  interface kpl_view_wrap
    module procedure wrap_float, wrap_double, wrap_complex64, wrap_complex128
    module procedure wrap_int8, wrap_int16, wrap_int32, wrap_int64, wrap_bool
  end interface

  ! The indices of do loops: kpl_do(first, last [, step]), kpl_do([firsts], [lasts]), or all of kpl_do(view). The body
  ! calls them i, j, k and l; or above rank 4, i1, i2 and so on.
  interface kpl_do
    module procedure do_range, do_box, do_box_int32, do_view
  end interface

  ! Gives back a view or a graph, and empties it.
  interface kpl_release
    module procedure release_view, release_graph
  end interface

contains

  ! ---- Strings and errors ----

  pure function to_c(string)
    character(*), intent(in) :: string
    character(len_trim(string) + 1, c_char) :: to_c
    to_c = trim(string) // c_null_char
  end function

  function from_c(address) result(string)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: string
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(address, letters, [strlen(address)])
    string = transfer(letters, repeat(" ", size(letters)))
  end function

  function kpl_version()
    character(:), allocatable :: kpl_version
    kpl_version = from_c(c_version())
  end function

  function kpl_error(engine)
    type(kpl_engine), intent(in) :: engine
    character(:), allocatable :: kpl_error
    kpl_error = from_c(c_error(engine%handle))
  end function

  subroutine stop_with(words)
    character(*), intent(in) :: words
    write (error_unit, "(2a)") "kpl: ", words
    flush (error_unit)
    error stop 1
  end subroutine

  ! Every call goes through this, since a C function cannot tell of an engine that is not there.
  type(c_ptr) function handle_of(engine)
    type(kpl_engine), intent(in) :: engine
    if (.not. c_associated(engine%handle)) call stop_with("the engine has not been created, or has been destroyed")
    handle_of = engine%handle
  end function

  subroutine finish(engine, status, stat)
    type(kpl_engine), intent(in) :: engine
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    if (present(stat)) then
      stat = status
    else if (status /= KPL_OK) then
      call stop_with(kpl_error(engine))
    end if
  end subroutine

  subroutine refuse(engine, words, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: words
    integer, intent(out), optional :: stat
    call c_error_set(handle_of(engine), to_c(words))
    call finish(engine, KPL_ERROR_ARGUMENT, stat)
  end subroutine

  logical function are_made(engine, handles, stat)
    type(kpl_engine), intent(in) :: engine
    type(c_ptr), intent(in) :: handles(:)
    integer, intent(out), optional :: stat
    integer :: n
    are_made = all([(c_associated(handles(n)), n = 1, size(handles))])
    if (.not. are_made) call refuse(engine, "a view or a graph has not been made, or has been released", stat)
  end function

  ! ---- Engines ----

  ! Its warnings and reports go to standard error. After a failure, it serves only kpl_error and kpl_engine_destroy.
  subroutine kpl_engine_create(engine, stat)
    type(kpl_engine), intent(out) :: engine
    integer, intent(out), optional :: stat
    type(c_hooks) :: hooks
    integer(c_int) :: status
    hooks = c_hooks(c_sizeof(hooks), report=c_funloc(show), warn=c_funloc(show), fail=c_funloc(show))
    status = c_engine_create(hooks, engine%handle)
    call finish(engine, status, stat)
  end subroutine

  subroutine show(data, text) bind(c, name="")
    type(c_ptr), value :: data, text
    if (c_associated(data)) return ! it is always null, and must be used to keep compilers quiet
    write (error_unit, "(a)") from_c(text)
  end subroutine

  subroutine kpl_engine_destroy(engine)
    type(kpl_engine), intent(inout) :: engine
    call c_engine_destroy(engine%handle)
    engine%handle = c_null_ptr
  end subroutine

  subroutine kpl_configure(engine, key, value, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: key, value
    integer, intent(out), optional :: stat
    call finish(engine, c_configure(handle_of(engine), to_c(key), to_c(value)), stat)
  end subroutine

  subroutine kpl_fence(engine, stat)
    type(kpl_engine), intent(in) :: engine
    integer, intent(out), optional :: stat
    call finish(engine, c_fence(handle_of(engine), c_null_ptr, c_null_ptr), stat)
  end subroutine

  impure elemental subroutine release_view(view)
    type(kpl_view), intent(inout) :: view
    call c_release(view%handle)
    view%handle = c_null_ptr
  end subroutine

  impure elemental subroutine release_graph(graph)
    type(kpl_graph), intent(inout) :: graph
    call c_release(graph%handle)
    graph%handle = c_null_ptr
  end subroutine

  ! ---- Views ----

  logical function exists(engine, label, is_associated, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: label
    logical, intent(in) :: is_associated
    integer, intent(out), optional :: stat
    exists = is_associated
    if (.not. exists) call refuse(engine, "cannot wrap '" // trim(label) // "': the array is not allocated", stat)
  end function

  ! The bytes from the first element to its neighbour in a dimension, which must have one.
  integer(c_int64_t) function byte_stride(array, d)
    type(*), intent(in), target :: array(..)
    integer, intent(in) :: d
    integer(c_ptrdiff_t) :: subscripts(KPL_MAX_RANK)
    subscripts = 0
    byte_stride = -transfer(address_of(array, subscripts), 0_c_intptr_t)
    subscripts(d) = 1
    byte_stride = byte_stride + transfer(address_of(array, subscripts), 0_c_intptr_t)
  end function

  ! The bounds come separately: `array` has lost its lower ones, and gfortran gives it no size if its last one is -1.
  subroutine wrap(engine, label, type_name, array, firsts, lasts, view, memory, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: label, type_name
    type(*), intent(in), target :: array(..)
    integer(c_int64_t), intent(in) :: firsts(:), lasts(:)
    type(kpl_view), intent(out) :: view
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    character(len_trim(label) + 1, c_char), target :: c_label
    integer(c_int64_t), target :: strides(KPL_MAX_RANK)
    integer(c_int64_t) :: extents(KPL_MAX_RANK), packed
    type(kpl_policy), target :: box
    integer(c_size_t) :: descriptor(2)
    type(c_view_options) :: options
    type(c_ptr) :: type
    type(c_type), pointer :: element
    integer :: d

    if (rank(array) > KPL_MAX_RANK) then
      call refuse(engine, "cannot wrap '" // trim(label) // "': the rank is at most 8", stat)
      return
    end if
    call finish(engine, c_type_get(handle_of(engine), to_c(type_name), type))
    call c_f_pointer(type, element)
    call read_descriptor(descriptor, array, c_sizeof(descriptor))
    ! For a component such as p%x, gfortran passes the whole of p, and does not say which component was meant.
    if (descriptor(2) /= element%size) then
      call refuse(engine, "cannot wrap '" // trim(label) // "': for a component, wrap a pointer, as in x => p%x", stat)
      return
    end if

    c_label = to_c(label)
    box = do_box(firsts, lasts)
    extents = box%hi - box%lo
    options = c_view_options(c_sizeof(options), c_loc(c_label), memory=KPL_MEMORY_HOST, layout=KPL_LAYOUT_LEFT, &
                             begins=c_loc(box%lo))
    if (present(memory)) options%memory = memory
    packed = 1
    do d = 1, box%rank
      strides(d) = packed * element%size
      if (extents(d) > 1 .and. all(extents(:box%rank) > 0)) strides(d) = byte_stride(array, d)
      if (mod(strides(d), int(element%size, c_int64_t)) /= 0) then
        call refuse(engine, "cannot wrap '" // trim(label) // "': its stride is not a whole number of elements", stat)
        return
      end if
      strides(d) = strides(d) / element%size
      if (strides(d) /= packed) options%strides = c_loc(strides)
      packed = packed * extents(d)
    end do
    if (c_associated(options%strides)) options%layout = KPL_LAYOUT_STRIDE
    call finish(engine, c_view_wrap(engine%handle, transfer(descriptor(1), c_null_ptr), type, box%rank, extents, &
                                    options, view%handle), stat)
  end subroutine

  subroutine wrap_float(engine, label, array, view, memory, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: label
    real(c_float), pointer, intent(in) :: array(..)
    type(kpl_view), intent(out) :: view
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    if (.not. exists(engine, label, associated(array), stat)) return
    call wrap(engine, label, "float", array, lbound(array, kind=c_int64_t), ubound(array, kind=c_int64_t), &
              view, memory, stat)
  end subroutine

  subroutine wrap_double(engine, label, array, view, memory, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: label
    real(c_double), pointer, intent(in) :: array(..)
    type(kpl_view), intent(out) :: view
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    if (.not. exists(engine, label, associated(array), stat)) return
    call wrap(engine, label, "double", array, lbound(array, kind=c_int64_t), ubound(array, kind=c_int64_t), &
              view, memory, stat)
  end subroutine

  subroutine wrap_complex64(engine, label, array, view, memory, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: label
    complex(c_float_complex), pointer, intent(in) :: array(..)
    type(kpl_view), intent(out) :: view
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    if (.not. exists(engine, label, associated(array), stat)) return
    call wrap(engine, label, "complex64", array, lbound(array, kind=c_int64_t), ubound(array, kind=c_int64_t), &
              view, memory, stat)
  end subroutine

  subroutine wrap_complex128(engine, label, array, view, memory, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: label
    complex(c_double_complex), pointer, intent(in) :: array(..)
    type(kpl_view), intent(out) :: view
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    if (.not. exists(engine, label, associated(array), stat)) return
    call wrap(engine, label, "complex128", array, lbound(array, kind=c_int64_t), ubound(array, kind=c_int64_t), &
              view, memory, stat)
  end subroutine

  subroutine wrap_int8(engine, label, array, view, memory, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: label
    integer(c_int8_t), pointer, intent(in) :: array(..)
    type(kpl_view), intent(out) :: view
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    if (.not. exists(engine, label, associated(array), stat)) return
    call wrap(engine, label, "int8", array, lbound(array, kind=c_int64_t), ubound(array, kind=c_int64_t), &
              view, memory, stat)
  end subroutine

  subroutine wrap_int16(engine, label, array, view, memory, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: label
    integer(c_int16_t), pointer, intent(in) :: array(..)
    type(kpl_view), intent(out) :: view
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    if (.not. exists(engine, label, associated(array), stat)) return
    call wrap(engine, label, "int16", array, lbound(array, kind=c_int64_t), ubound(array, kind=c_int64_t), &
              view, memory, stat)
  end subroutine

  subroutine wrap_int32(engine, label, array, view, memory, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: label
    integer(c_int32_t), pointer, intent(in) :: array(..)
    type(kpl_view), intent(out) :: view
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    if (.not. exists(engine, label, associated(array), stat)) return
    call wrap(engine, label, "int32", array, lbound(array, kind=c_int64_t), ubound(array, kind=c_int64_t), &
              view, memory, stat)
  end subroutine

  subroutine wrap_int64(engine, label, array, view, memory, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: label
    integer(c_int64_t), pointer, intent(in) :: array(..)
    type(kpl_view), intent(out) :: view
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    if (.not. exists(engine, label, associated(array), stat)) return
    call wrap(engine, label, "int64", array, lbound(array, kind=c_int64_t), ubound(array, kind=c_int64_t), &
              view, memory, stat)
  end subroutine

  subroutine wrap_bool(engine, label, array, view, memory, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: label
    logical(c_bool), pointer, intent(in) :: array(..)
    type(kpl_view), intent(out) :: view
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    if (.not. exists(engine, label, associated(array), stat)) return
    call wrap(engine, label, "bool", array, lbound(array, kind=c_int64_t), ubound(array, kind=c_int64_t), &
              view, memory, stat)
  end subroutine

  ! A zeroed view of a type such as "double", in the default space's memory and in Fortran's order. `indices` is a
  ! kpl_do with no step.
  subroutine kpl_view_create(engine, label, type_name, indices, view, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: label, type_name
    type(kpl_policy), intent(in), target :: indices
    type(kpl_view), intent(out) :: view
    integer, intent(out), optional :: stat
    character(len_trim(label) + 1, c_char), target :: c_label
    type(c_view_options) :: options
    type(c_ptr) :: type
    integer(c_int) :: status
    if (indices%kind == KPL_TEAM .or. indices%step < 0 .or. indices%step > 1) then
      call refuse(engine, "the indices of view '" // trim(label) // "' must be a kpl_do with no step", stat)
      return
    end if
    c_label = to_c(label)
    options = c_view_options(c_sizeof(options), c_loc(c_label), layout=KPL_LAYOUT_LEFT, begins=c_loc(indices%lo))
    status = c_type_get(handle_of(engine), to_c(type_name), type)
    if (status == KPL_OK) &
      status = c_view_create(engine%handle, type, indices%rank, indices%hi - indices%lo, options, view%handle)
    call finish(engine, status, stat)
  end subroutine

  ! The view, where the default space works best: a copy on a GPU, and the same memory on a CPU. Release both.
  subroutine kpl_view_mirror(engine, view, mirror, stat)
    type(kpl_engine), intent(in) :: engine
    type(kpl_view), intent(in) :: view
    type(kpl_view), intent(out) :: mirror
    integer, intent(out), optional :: stat
    if (.not. are_made(engine, [view%handle], stat)) return
    call finish(engine, c_view_mirror(handle_of(engine), view%handle, c_null_ptr, KPL_MEMORY_DEVICE, &
                                      KPL_MIRROR_REUSE + KPL_MIRROR_COPY, mirror%handle), stat)
  end subroutine

  function facts_of(view) result(facts)
    type(kpl_view), intent(in) :: view
    type(c_view_facts), pointer :: facts
    if (.not. c_associated(view%handle)) call stop_with("a view has not been made, or has been released")
    call c_f_pointer(c_view_describe(view%handle), facts)
  end function

  ! It waits if the program can reach either view, so that its arrays are then free to use.
  subroutine kpl_deep_copy(engine, to, from, stat)
    type(kpl_engine), intent(in) :: engine
    type(kpl_view), intent(in) :: to, from
    integer, intent(out), optional :: stat
    integer(c_int) :: status
    if (.not. are_made(engine, [to%handle, from%handle], stat)) return
    status = c_deep_copy(handle_of(engine), c_null_ptr, to%handle, from%handle)
    if (.not. c_graph_recording(engine%handle)) then
      call wait_for(to)
      call wait_for(from)
    end if
    call finish(engine, status, stat)
  contains
    subroutine wait_for(view)
      type(kpl_view), intent(in) :: view
      type(c_view_facts), pointer :: facts
      facts => facts_of(view)
      if (status == KPL_OK .and. facts%memory /= KPL_MEMORY_DEVICE) status = c_view_wait(engine%handle, view%handle)
    end subroutine
  end subroutine

  subroutine kpl_save(engine, path, view, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: path
    type(kpl_view), intent(in) :: view
    integer, intent(out), optional :: stat
    if (.not. are_made(engine, [view%handle], stat)) return
    call finish(engine, c_save(handle_of(engine), to_c(path), view%handle), stat)
  end subroutine

  ! ---- Policies ----

  integer(c_int64_t) function whole(number)
    class(*), intent(in) :: number
    whole = 0
    select type (number)
    type is (integer(c_int32_t))
      whole = number
    type is (integer(c_int64_t))
      whole = number
    class default
      call stop_with("a bound or a count must be an integer of 32 or 64 bits")
    end select
  end function

  ! As in a do loop, there are no indices if `last` comes before `first`.
  type(kpl_policy) function do_range(first, last, step) result(policy)
    class(*), intent(in) :: first, last
    class(*), intent(in), optional :: step
    policy = kpl_policy(c_sizeof(policy), rank=1, step=1)
    if (present(step)) policy%step = whole(step)
    if (policy%step == 0) call stop_with("the step of kpl_do cannot be 0")
    policy%lo(1) = whole(first)
    policy%hi(1) = whole(last) + sign(1_c_int64_t, policy%step)
    if ((policy%hi(1) < policy%lo(1)) .eqv. (policy%step > 0)) policy%hi(1) = policy%lo(1)
  end function

  type(kpl_policy) function do_box(firsts, lasts) result(policy)
    integer(c_int64_t), intent(in) :: firsts(:), lasts(:)
    integer :: d
    character(3, c_char), target, save :: names(KPL_MAX_RANK) = &
      ["i1", "i2", "i3", "i4", "i5", "i6", "i7", "i8"] // c_null_char
    if (size(firsts) /= size(lasts) .or. size(firsts) > KPL_MAX_RANK) &
      call stop_with("there must be as many first indices as last ones, and at most 8")
    policy = kpl_policy(c_sizeof(policy), KPL_MDRANGE, size(firsts))
    do d = 1, policy%rank
      policy%lo(d) = firsts(d)
      policy%hi(d) = max(lasts(d) + 1, policy%lo(d))
      if (policy%rank > 4) policy%names(d) = c_loc(names(d))
    end do
  end function

  type(kpl_policy) function do_box_int32(firsts, lasts) result(policy)
    integer(c_int32_t), intent(in) :: firsts(:), lasts(:)
    policy = do_box(int(firsts, c_int64_t), int(lasts, c_int64_t))
  end function

  type(kpl_policy) function do_view(view) result(policy)
    type(kpl_view), intent(in) :: view
    type(c_view_facts), pointer :: facts
    integer(c_int64_t) :: firsts(KPL_MAX_RANK), lasts(KPL_MAX_RANK)
    facts => facts_of(view)
    firsts = facts%begins
    lasts = facts%begins + facts%extents - 1
    policy = do_box(firsts(:facts%rank), lasts(:facts%rank))
  end function

  ! A league of teams, whose ranks start at 0. Without `team_size`, kpl chooses it.
  type(kpl_policy) function kpl_teams(league_size, team_size) result(policy)
    class(*), intent(in) :: league_size
    integer, intent(in), optional :: team_size
    policy = kpl_policy(c_sizeof(policy), KPL_TEAM)
    policy%hi(1) = whole(league_size)
    if (present(team_size)) policy%team_size = team_size
  end function

  ! ---- Launches ----

  ! The name of a number's type in kpl, or blanks.
  subroutine describe(number, type_name, address)
    class(*), intent(in), target :: number
    character(*), intent(out) :: type_name
    type(c_ptr), intent(out) :: address
    type_name = ""
    address = c_null_ptr
    select type (number)
    type is (real(c_float))
      type_name = "float"
      address = c_loc(number)
    type is (real(c_double))
      type_name = "double"
      address = c_loc(number)
    type is (complex(c_float_complex))
      type_name = "complex64"
      address = c_loc(number)
    type is (complex(c_double_complex))
      type_name = "complex128"
      address = c_loc(number)
    type is (integer(c_int32_t))
      type_name = "int32"
      address = c_loc(number)
    type is (integer(c_int64_t))
      type_name = "int64"
      address = c_loc(number)
    type is (logical(c_bool))
      type_name = "bool"
      address = c_loc(number)
    end select
  end subroutine

  type(kpl_arg) function named(name, value) result(arg)
    character(*), intent(in) :: name
    class(*), intent(in), target :: value
    type(c_ptr) :: address
    character, pointer :: bytes(:)
    arg%name = to_c(name(:min(len(name), len(arg%name) - 1)))
    select type (value)
    type is (kpl_view)
      arg%view = value%handle
    type is (integer(c_int32_t))
      arg%type = "int64"
      arg%number(1) = value
    type is (logical)
      arg%type = "bool"
      arg%number(1) = transfer([logical(c_bool) :: value, spread(.false., 1, 7)], 0_c_int64_t)
    class default
      call describe(value, arg%type, address)
      if (arg%type == "") call stop_with("argument '" // trim(name) // "' is not a view, or a number that kpl has")
      call c_f_pointer(address, bytes, [storage_size(value) / 8])
      arg%number = transfer([bytes, spread(c_null_char, 1, 16)], arg%number, 2)
    end select
  end function

  subroutine execute(engine, pattern, label, policy, body, args, library, math, file, line, stat, reducer, result)
    type(kpl_engine), intent(in) :: engine
    integer(c_int), intent(in) :: pattern
    character(*), intent(in) :: label, body
    type(kpl_policy), intent(in), target :: policy
    type(kpl_arg), intent(in), optional, target :: args(:)
    character(*), intent(in), optional :: library, file, reducer
    integer, intent(in), optional :: math, line
    integer, intent(out), optional :: stat
    class(*), intent(inout), optional, target :: result
    character(:, c_char), allocatable, target :: c_label, c_body, c_file, c_reducer
    character(11, c_char), target :: type_name
    type(c_named), allocatable, target :: c_args(:)
    type(c_ptr), target :: source
    logical(c_bool), target :: truth ! a default logical is larger than C's
    type(c_launch), target :: rest
    type(c_statement) :: statement
    integer(c_int) :: status
    integer :: n

    c_label = to_c(label)
    c_body = to_c(body)
    statement = c_statement(c_sizeof(statement), pattern=pattern, label=c_loc(c_label), policy=c_loc(policy), &
                            body=c_loc(c_body), rest=c_loc(rest))
    if (present(file) .and. present(line)) then
      c_file = to_c(file)
      statement%file = c_loc(c_file)
      statement%line = line
    end if
    if (present(args)) statement%arg_count = size(args)
    if (statement%arg_count > 0) then
      c_args = [(to_named(engine, args(n)), n = 1, size(args))]
      statement%args = c_loc(c_args)
    end if
    if (present(result)) then
      call describe(result, type_name, statement%result)
      select type (result)
      type is (logical)
        call describe(truth, type_name, statement%result)
      end select
      if (type_name == "") then
        call refuse(engine, "the result of '" // trim(label) // "' is not a number that kpl has", stat)
        return
      end if
      type_name = to_c(type_name)
      c_reducer = to_c(reducer)
      statement%type = c_loc(type_name)
      statement%reducer = c_loc(c_reducer)
    end if

    status = KPL_OK
    rest%size = c_sizeof(rest)
    if (present(math)) rest%math = math
    if (present(library)) then
      status = c_source_create(handle_of(engine), library, len_trim(library, c_size_t), c_null_ptr, 0, source)
      rest%use = c_loc(source)
      rest%use_count = 1
    end if
    if (status == KPL_OK) status = c_execute(handle_of(engine), statement)
    call finish(engine, status, stat)
    if (status /= KPL_OK .or. .not. present(result)) return
    select type (result)
    type is (logical)
      result = truth
    end select
  end subroutine

  ! It points into `arg`.
  type(c_named) function to_named(engine, arg)
    type(kpl_engine), intent(in) :: engine
    type(kpl_arg), intent(in), target :: arg
    to_named = c_named(c_arg(c_loc(arg%name), KPL_ARG_VIEW, arg%view, c_null_ptr), 0)
    if (arg%type == "") return
    to_named%arg%kind = KPL_ARG_SCALAR
    to_named%arg%value = c_loc(arg%number)
    call finish(engine, c_type_get(handle_of(engine), to_c(arg%type), to_named%arg%type))
  end function

  ! `library` is C text with functions for the body. `file` and `line` place an error: pass __FILE__ and __LINE__.
  subroutine kpl_parallel_for(engine, label, policy, body, args, library, math, file, line, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: label, body
    type(kpl_policy), intent(in) :: policy
    type(kpl_arg), intent(in), optional :: args(:)
    character(*), intent(in), optional :: library, file
    integer, intent(in), optional :: math, line
    integer, intent(out), optional :: stat
    call execute(engine, KPL_PATTERN_FOR, label, policy, body, args, library, math, file, line, stat)
  end subroutine

  ! `reducer` is a name such as "sum" or "max". Its type is that of `result`.
  subroutine kpl_parallel_reduce(engine, label, policy, body, reducer, result, args, library, math, file, line, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: label, body, reducer
    type(kpl_policy), intent(in) :: policy
    class(*), intent(inout), target :: result
    type(kpl_arg), intent(in), optional :: args(:)
    character(*), intent(in), optional :: library, file
    integer, intent(in), optional :: math, line
    integer, intent(out), optional :: stat
    call execute(engine, KPL_PATTERN_REDUCE, label, policy, body, args, library, math, file, line, stat, &
                 reducer, result)
  end subroutine

  subroutine kpl_parallel_scan(engine, label, policy, body, reducer, result, args, library, math, file, line, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: label, body, reducer
    type(kpl_policy), intent(in) :: policy
    class(*), intent(inout), target :: result
    type(kpl_arg), intent(in), optional :: args(:)
    character(*), intent(in), optional :: library, file
    integer, intent(in), optional :: math, line
    integer, intent(out), optional :: stat
    call execute(engine, KPL_PATTERN_SCAN, label, policy, body, args, library, math, file, line, stat, reducer, result)
  end subroutine

  ! ---- Graphs and regions ----

  subroutine kpl_graph_begin(engine, stat)
    type(kpl_engine), intent(in) :: engine
    integer, intent(out), optional :: stat
    call finish(engine, c_graph_begin(handle_of(engine)), stat)
  end subroutine

  subroutine kpl_graph_end(engine, graph, stat)
    type(kpl_engine), intent(in) :: engine
    type(kpl_graph), intent(out) :: graph
    integer, intent(out), optional :: stat
    call finish(engine, c_graph_end(handle_of(engine), graph%handle), stat)
  end subroutine

  subroutine kpl_graph_launch(engine, graph, times, stat)
    type(kpl_engine), intent(in) :: engine
    type(kpl_graph), intent(in) :: graph
    class(*), intent(in) :: times
    integer, intent(out), optional :: stat
    if (.not. are_made(engine, [graph%handle], stat)) return
    call finish(engine, c_graph_launch(handle_of(engine), graph%handle, whole(times)), stat)
  end subroutine

  subroutine kpl_region_push(engine, name, stat)
    type(kpl_engine), intent(in) :: engine
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    call finish(engine, c_region_push(handle_of(engine), to_c(name)), stat)
  end subroutine

  subroutine kpl_region_pop(engine, stat)
    type(kpl_engine), intent(in) :: engine
    integer, intent(out), optional :: stat
    call finish(engine, c_region_pop(handle_of(engine)), stat)
  end subroutine
end module
