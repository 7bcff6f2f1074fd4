! Many features of Fortran, OpenMP and OpenACC, for the variety of operations that they lower to.
module sh
 use iso_c_binding
 type, abstract :: base
  integer :: id = 1
  procedure(f0), pointer, nopass :: pp => null()
 contains
  procedure(ar), deferred :: area
 end type
 type, extends(base) :: sq
  real, allocatable :: s(:,:)
  character(:), allocatable :: nm
 contains
  procedure :: area => sqa
  final :: fin
 end type
 type :: pd(k)
  integer, kind :: k
  integer(k) :: v
 end type
 abstract interface
  real function ar(x)
   import; class(base), intent(in) :: x
  end function
  character(3) function f0()
  end function
 end interface
 real :: gv(10)
 !$omp declare target(gv)
 !$acc declare create(gv)
 namelist /nl/ gv
contains
 real function sqa(x)
  class(sq), intent(in) :: x
  sqa = sum(x%s, mask=x%s>0) + maxval(x%s) + dot_product(x%s(:,1), x%s(1,:))
 end function
 subroutine fin(x)
  type(sq) :: x
 end subroutine
 subroutine r(a, o, c, u, v, z)
  real :: a(..); real, optional, contiguous :: o(-1:); character(*) :: c(2:*); class(*) :: u(:); real, volatile :: v(3:)
  complex(8), value :: z
  class(base), allocatable :: b; type(pd(2)) :: q; real :: m(3,3), w(3:5); integer :: iv(3), n(2); logical :: l(3); type(c_ptr) :: cp
  character(len=size(v)) :: d; real, pointer :: p(:); real, target, save :: t(4)
  select rank(a)
  rank(1); a = 0
  rank default
  end select
  select type(u)
  type is (integer); u = 1
  class is (sq); print *, u(1)%area(), u%id
  end select
  allocate(sq :: b); print *, b%area(), b%pp()
  m = matmul(transpose(m), cshift(m, 1, dim=2)) + eoshift(m, iv, boundary=1.0, dim=1) + reshape([(real(i), i=1,9)], [3,3], pad=w, order=[2,1])
  n = maxloc(m, mask=m>0, back=.true.); iv = minloc(m, dim=1, mask=m>1); w = product(m, 1, m>0); l = any(m>0, 1) .and. all(m>1); i = count(m>0)
  w(iv) = v(1:3); read(*,*) w(iv); d = trim(c(2))//c(3)(1:2); i = index(d, 'a', back=l(1)); if (d < c(2)) d = max(d, c(2))
  where (l); w = 1; elsewhere (w > 2); w = 2; end where
  forall (i=1:3, j=1:3, i/=j) m(i,j) = m(j,i)
  if (present(o)) call ext(o(::2), z**2, abs(z), sqa, *10)
  p(2:) => t; cp = c_loc(t); call c_f_pointer(cp, p, [4]); write(*, nl); q%v = 1
  block
   real :: auto(i); auto = 1
   associate (s => auto(2:)); s = s * 2; end associate
  end block
  do while (i < 3); i = i + 1; if (i == 2) exit; end do
  do concurrent (i=1:3, j=1:2) reduce(+:x) local_init(k); x = x + k; end do
  goto (10, 20), i
  !$omp target teams distribute parallel do map(tofrom: m) collapse(2) num_teams(2)
  do i=1,3; do j=1,3; m(i,j) = x; end do; end do
  !$omp parallel if(i>0) num_threads(2)
  !$omp do schedule(dynamic,2) lastprivate(k) reduction(max:w) ordered
  do i=1,3; k = i
  !$omp atomic capture
  j = j + 1
  k2 = j
  !$omp end atomic
  end do
  !$omp single
  !$omp task depend(in: x) depend(out: m)
  x = 1
  !$omp end task
  !$omp end single
  !$omp critical (nm)
  !$omp atomic read
  j = n(2)
  !$omp end critical (nm)
  !$omp end parallel
  !$omp target data map(m) use_device_addr(m)
  !$omp simd linear(j:2) safelen(4)
  do i=1,3; end do
  !$omp end target data
  !$omp unroll
  do i=1,3; x = x + 1; end do
  !$omp tile sizes(2)
  do i=1,3; x = x + 1; end do
  !$acc data copyin(m(1:2,:)) async(1) wait(2)
  !$acc kernels loop gang(num:2) worker vector(4) tile(2,*) reduction(+:x)
  do i=1,3; do j=1,3; x = x + m(i,j); end do; end do
  !$acc update host(w) if(l(1))
  !$acc wait(1) async
  !$acc end data
10 continue
20 stop 'x'
 end subroutine
end module
