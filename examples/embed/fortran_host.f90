! A Fortran program that hands its own array to kpl. It diffuses heat on the default space, a GPU if there is one, and
! compares the result with the exact decay of a sine.
!
!   gfortran $(pkg-config --variable=fortran_source kpl) fortran_host.f90 $(pkg-config --libs kpl)
program fortran_host
  use, intrinsic :: iso_fortran_env, only: real64
  use kpl
  implicit none
  integer, parameter :: n = 63, steps = 100
  real(real64), parameter :: angle = acos(-1.0_real64) / (n + 1), rate = 0.2_real64
  real(real64), target :: u(0:n + 1, 0:n + 1) ! with a cold rim
  real(real64) :: start(n, n), peak, error
  type(kpl_engine) :: engine
  type(kpl_view) :: own, now, next
  integer :: i, j, step

  start = reshape([((sin(i * angle) * sin(j * angle), i = 1, n), j = 1, n)], [n, n])
  u = 0
  u(1:n, 1:n) = start

  call kpl_engine_create(engine)
  call kpl_view_wrap(engine, "u", u, own)
  call kpl_view_mirror(engine, own, now) ! on a CPU, this is u itself
  call kpl_view_create(engine, "next", "double", kpl_do(own), next)
  do step = 1, steps
    call kpl_parallel_for(engine, "diffuse", kpl_do([1, 1], [n, n]), &
      "next(i, j) = u(i, j) + rate * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - 4 * u(i, j));", &
      [kpl_arg("u", now), kpl_arg("next", next), kpl_arg("rate", rate)])
    call kpl_deep_copy(engine, now, next)
  end do
  call kpl_parallel_reduce(engine, "peak", kpl_do(now), "acc = fmax(acc, u(i, j));", "max", peak, [kpl_arg("u", now)])
  call kpl_deep_copy(engine, own, now)
  call kpl_engine_destroy(engine)

  error = maxval(abs(u(1:n, 1:n) - start * (1 - 4 * rate * (1 - cos(angle)))**steps))
  print "(a, f8.6, a, es7.1)", "the peak is ", peak, ", and the largest error is ", error
  if (error > 1e-13_real64 .or. abs(peak - maxval(u)) > 0) error stop "the answer is wrong"
end program
