! What kpl.f90 must do. A check that fails stops the program. With an argument, it makes that mistake instead.
program cases
  use, intrinsic :: iso_c_binding
  use kpl
  implicit none
  type(kpl_engine) :: engine
  type(kpl_view) :: view
  character(20) :: mistake
  integer :: stat

  call get_command_argument(1, mistake)
  if (mistake == "no_engine") call kpl_fence(engine)
  call kpl_engine_create(engine)
  if (mistake == "no_stat") call kpl_parallel_for(engine, "", kpl_do(1, 2), "oops;", file="solver.f90", line=12)
  call bounds
  call sections
  call types
  call policies
  call graphs
  call refusals
  call kpl_engine_destroy(engine)
  print "(a)", kpl_version()

contains

  subroutine check(is_good, what)
    logical, intent(in) :: is_good
    character(*), intent(in) :: what
    if (.not. is_good) error stop what
  end subroutine

  ! Runs the body over the whole of `view`, as v, on the default space.
  subroutine apply(body)
    character(*), intent(in) :: body
    type(kpl_view) :: mirror
    call kpl_view_mirror(engine, view, mirror)
    call kpl_parallel_for(engine, "", kpl_do(mirror), body, [kpl_arg("v", mirror)])
    call kpl_deep_copy(engine, view, mirror)
    call kpl_release(mirror)
    call kpl_release(view)
  end subroutine

  subroutine bounds
    real(c_double), target :: fixed(-1:2, 0:1)
    real(c_double), allocatable, target :: grown(:, :), deep(:, :, :, :, :, :, :), empty(:, :)
    integer :: i, j
    allocate (grown(5:6, -3:-1), deep(1, 1, 1, 1, 1, 0:1, 3:4), empty(3, 0), source=0.0_c_double)
    call kpl_view_wrap(engine, "fixed", fixed, view)
    call apply("v(i, j) = 10 * i + j;")
    call check(all(nint(fixed) == reshape([((10 * i + j, i = -1, 2), j = 0, 1)], [4, 2])), "fixed")
    call kpl_view_wrap(engine, "grown", grown, view)
    call apply("v(i, j) = 10 * i + j;")
    call check(all(nint(grown) == reshape([((10 * i + j, i = 5, 6), j = -3, -1)], [2, 3])), "grown")
    call kpl_view_wrap(engine, "empty", empty, view)
    call apply("v(i, j) = 10 * i + j;")
    call kpl_view_wrap(engine, "deep", deep, view)
    call apply("v(i1, i2, i3, i4, i5, i6, i7) = i6 + 10 * i7;")
    call check(all(nint(pack(deep, .true.)) == [30, 31, 40, 41]), "deep")
  end subroutine

  subroutine sections
    type particle
      real(c_double) :: x, y
    end type
    real(c_double), target :: a(5, 4), expected(5, 4)
    type(particle), target :: particles(3)
    real(c_double), pointer :: ys(:)
    a = 0
    expected = 0
    expected(5:1:-2, 2:3) = reshape([11, 21, 31, 12, 22, 32], [3, 2])
    call kpl_view_wrap(engine, "section", a(5:1:-2, 2:3), view)
    call apply("v(i, j) = 10 * i + j;")
    call check(all(nint(a) == nint(expected)), "section")

    particles = particle(-1, 0)
    ys => particles%y
    call kpl_view_wrap(engine, "ys", ys, view)
    call apply("v(i) = i;")
    call check(all(nint(particles%x) == -1) .and. all(nint(particles%y) == [1, 2, 3]), "pointer to a component")
    ! A compiler that loses the component must be refused.
    call kpl_view_wrap(engine, "y", particles%y, view, stat=stat)
    if (stat == KPL_OK) call apply("v(i) = -i;")
    call check(all(nint(particles%x) == -1), "component")
    call check(stat == KPL_OK .or. index(kpl_error(engine), "wrap a pointer") > 0, "component's refusal")
  end subroutine

  subroutine types
    real(c_float), target :: single(1) = 0.5
    complex(c_float_complex), target :: z(1) = (1, 2)
    complex(c_double_complex), target :: zz(1) = (3, 4)
    integer(c_int8_t), target :: byte(1) = -5
    integer(c_int16_t), target :: short(1) = 600
    integer(c_int32_t), target :: int(1) = 70000
    integer(c_int64_t), target :: long = 2_c_int64_t**40
    logical(c_bool), target :: flag(1) = .true.
    type(kpl_view) :: own(8), v(8)
    complex(c_double_complex) :: total
    integer :: n
    call kpl_view_wrap(engine, "", single, own(1))
    call kpl_view_wrap(engine, "", z, own(2))
    call kpl_view_wrap(engine, "", zz, own(3))
    call kpl_view_wrap(engine, "", byte, own(4))
    call kpl_view_wrap(engine, "", short, own(5))
    call kpl_view_wrap(engine, "", int, own(6))
    call kpl_view_wrap(engine, "", long, own(7))
    call kpl_view_wrap(engine, "", flag, own(8))
    do n = 1, 8
      call kpl_view_mirror(engine, own(n), v(n))
    end do
    call kpl_parallel_reduce(engine, "types", kpl_do(1, 1), &
      "acc += a(i) + b(i) + c(i) + d(i) + e(i) + f(i) + g() + h(i) + twice(p) + q + r + s + t;", "sum", total, &
      [[(kpl_arg(achar(96 + n), v(n)), n = 1, 8)], kpl_arg("p", 0.25), kpl_arg("q", (0d0, 10d0)), kpl_arg("r", -7), &
       kpl_arg("s  ", .true.), kpl_arg("t", -long)], library="double twice(double x) { return 2 * x; }")
    call check(abs(total - (70595, 16)) < 1e-9, "types")
    call kpl_release(own)
    call kpl_release(v)
  end subroutine

  integer function sum_over(policy)
    type(kpl_policy), intent(in) :: policy
    call kpl_parallel_reduce(engine, "", policy, "acc += i;", "sum", sum_over)
  end function

  subroutine policies
    type axis
      real :: width
      integer :: cells
    end type
    type(axis) :: axes(2) = [axis(1.0, 2), axis(1.0, 3)]
    integer :: sums(6), total
    logical :: found
    sums = [sum_over(kpl_do(1, 4_c_int64_t)), sum_over(kpl_do(3, 1)), sum_over(kpl_do(1, 7, 3)), &
            sum_over(kpl_do(7, 2, -3)), sum_over(kpl_do(1, 5, -1)), sum_over(kpl_do([2], [-5]))]
    call check(all(sums == [10, 0, 12, 11, 0, 0]), "do loops")
    call kpl_parallel_reduce(engine, "", kpl_teams(3, 2), "acc += league_rank;", "sum", total)
    call check(total == 6, "teams")
    call check(sum_over(kpl_do([1, 1], axes%cells)) == 9, "bounds from a component")
    call kpl_parallel_reduce(engine, "", kpl_do(1, 3), "acc = acc || i == 2;", "lor", found)
    call check(found, "a logical result")
  end subroutine

  subroutine graphs
    integer(c_int32_t), target :: sums(0:3)
    type(kpl_view) :: counts
    type(kpl_graph) :: graph
    integer :: total
    call kpl_view_create(engine, "counts", "int32", kpl_do(0, 3), counts)
    call kpl_region_push(engine, "graph")
    call kpl_graph_begin(engine)
    call kpl_parallel_for(engine, "", kpl_do(counts), "c(i) += i;", [kpl_arg("c", counts)], math=KPL_MATH_FAST)
    call kpl_graph_end(engine, graph)
    call kpl_graph_launch(engine, graph, 5)
    call kpl_region_pop(engine)
    call kpl_parallel_scan(engine, "", kpl_do(counts), "acc += c(i); if (final) c(i) = acc;", "sum", total, &
                           [kpl_arg("c", counts)])
    call kpl_view_wrap(engine, "sums", sums, view)
    call kpl_deep_copy(engine, view, counts)
    call check(total == 30 .and. all(sums == [0, 5, 15, 30]), "graph")
    call kpl_save(engine, "sums.npy", view)
    call kpl_release(graph)
    call kpl_release(view)
  end subroutine

  subroutine refused(code, words)
    integer, intent(in) :: code
    character(*), intent(in) :: words
    call check(stat == code .and. index(kpl_error(engine), words) > 0, words // " is not in: " // kpl_error(engine))
  end subroutine

  subroutine refusals
    type wave
      complex(c_double_complex) :: z
      real(c_double) :: x
    end type
    type(wave), target :: waves(2)
    complex(c_double_complex), pointer :: zs(:)
    real(c_double), allocatable, target :: absent(:)
    character :: letter
    zs => waves%z
    call kpl_view_wrap(engine, "zs", zs, view, stat=stat)
    call refused(KPL_ERROR_ARGUMENT, "not a whole number of elements")
    call kpl_view_wrap(engine, "absent", absent, view, stat=stat)
    call refused(KPL_ERROR_ARGUMENT, "'absent': the array is not allocated")
    call kpl_deep_copy(engine, view, view, stat)
    call refused(KPL_ERROR_ARGUMENT, "has not been made")
    call kpl_parallel_for(engine, "", kpl_do(1, 2), "v(i) = 0;", [kpl_arg("v", view)], stat=stat)
    call refused(KPL_ERROR_ARGUMENT, "argument 'v' lacks a value")
    call kpl_parallel_reduce(engine, "letters", kpl_do(1, 2), "", "sum", letter, stat=stat)
    call refused(KPL_ERROR_ARGUMENT, "is not a number")
    call kpl_view_create(engine, "odd", "double", kpl_do(1, 9, 2), view, stat)
    call refused(KPL_ERROR_ARGUMENT, "with no step")
    call kpl_configure(engine, "memory_limit", "1K")
    call kpl_view_create(engine, "big", "double", kpl_do([1], [1000]), view, stat)
    call refused(KPL_ERROR_MEMORY, "the memory limit")
  end subroutine
end program
