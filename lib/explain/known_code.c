/*
 * To teach --explain a function, add its name to a row, or add a row. The first match counts.
 *
 * Names are separated by spaces. A `*` at the start or the end of one stands for any text, and a
 * `~` for a space. A `+` is like a `*` for the variants of libc, whose names start with an
 * underscore: `memset+` is memset and __memset_avx2, but not a program's memset_rows. Names are
 * matched against the function without its leading underscores, its NAME_PREFIXES, and an ending
 * such as `@plt`, `.cold` or `.isra.0`. Java's `/` and `:::` read as `.`.
 */
#include "lib/explain/known_code.h"

const char NAME_PREFIXES[] = "GI_ libc_ x64_ ia32_ arm64_ isoc99_ isoc23_ se_";

const char SYSTEM_LIBRARIES[] =
    "libc.so libc- ld-linux ld-2 ld-musl libm.so libm- libpthread librt. "
    "libdl. libstdc++ libc++ libgcc_s libgomp libjemalloc libtcmalloc "
    "libmimalloc libjvm libjava libjli libnio libpython python3 vdso";

const char SYSTEM_CALLS[] =
    "syscall read write readv writev pread pread64 pwrite pwrite64 open open64 openat openat64 "
    "close lseek lseek64 llseek access stat stat64 fstat fstat64 fstatat fstatat64 lstat fsync "
    "fdatasync ioctl fcntl fcntl64 brk mmap mmap64 munmap madvise mprotect send sendto sendmsg "
    "recv recvfrom recvmsg accept accept4 connect poll ppoll select epoll_wait epoll_pwait "
    "epoll_ctl nanosleep clock_nanosleep sched_yield getpid getppid gettid getuid getrusage "
    "getrandom getdents64 unlink wait4";

const struct known_code KNOWN_CODE[] = {
    /* The kernel */
    {ROLE_KERNEL_CONTENTION, NULL,
     "sys_futex* do_sys_futex do_futex native_queued_spin_lock_slowpath queued_spin_lock_slowpath "
     "pv_queued_spin_lock_slowpath queued_read_lock_slowpath queued_write_lock_slowpath osq_lock "
     "mutex_spin_on_owner mutex_lock_slowpath rwsem_down_* rwsem_spin_on_owner futex_wait_queue*"},
    {ROLE_CALL, "a sleep", "sys_nanosleep sys_clock_nanosleep sys_pause"},
    {ROLE_CALL, "a wait for I/O",
     "ksys_read ksys_write sys_read* sys_pread* sys_write* sys_pwrite* sys_recv* sys_send* "
     "sys_accept* sys_connect "
     "sys_poll sys_ppoll sys_select sys_pselect* sys_epoll_wait sys_epoll_pwait* sys_fsync "
     "sys_fdatasync sys_msync sys_io_getevents sys_io_uring_enter"},
    {ROLE_CALL, "a wait for a child process", "sys_wait4 sys_waitid"},
    {ROLE_CALL, NULL, "sys_* SyS_*"},
    {ROLE_ENTRY, NULL,
     "entry_SYSCALL_* entry_SYSENTER_* do_syscall_64 system_call system_call_fastpath "
     "system_call_after_swapgs tracesys syscall_return_via_sysret el0_svc*"},
    {ROLE_FAULT, NULL,
     "asm_exc_page_fault exc_page_fault page_fault async_page_fault do_page_fault "
     "do_user_addr_fault handle_mm_fault el0_da el0_ia do_mem_abort"},
    {ROLE_INTERRUPT, "interrupts",
     "asm_sysvec_* asm_common_interrupt apic_timer_interrupt ret_from_intr retint_* "
     "el0_interrupt el0_irq* el0t_64_irq* el1h_64_irq* xen_hvm_callback_vector"},
    {ROLE_IDLE, NULL, "do_idle cpu_idle cpu_startup_entry default_idle* cpuidle_enter* (idle)"},

    /* The C and C++ libraries, and Rust's */
    {ROLE_START, NULL,
     "start start_main* start_call_main start_thread clone clone3 thread_start dl_start* "
     "execute_native_thread_routine "
     "dl_main dl_init run_exit_handlers"},
    {ROLE_CONTENTION, NULL,
     "lll_lock_wait* lll_lock_wake* lll_unlock_wake* lll_timedlock_wait lll_clocklock_wait "
     "futex_wait* futex_wake futex_abstimed_wait* pthread_spin_lock* *spin_lock *spinlock_lock "
     "*spin_acquire *SpinLock::lock *Spinlock::lock *::lock_contended *::lock_slow "
     "absl::Mutex::LockSlow* gomp_mutex_lock_slow"},
    {ROLE_CONTENTION, "a wait for another thread",
     "pthread_cond_wait* pthread_cond_timedwait* pthread_cond_clockwait* pthread_join* "
     "pthread_clockjoin* pthread_barrier_wait sem_wait sem_timedwait new_sem_wait* "
     "std::condition_variable::wait* std::thread::join gomp_barrier_wait* gomp_team_barrier_wait*"},
    {ROLE_LOCKING, NULL,
     "pthread_mutex_* pthread_rwlock_* pthread_spin_* lll_mutex_* mtx_lock mtx_unlock "
     "gthread_mutex_* std::mutex::*"},
    {ROLE_SERVICE, "copying or filling memory",
     "memcpy+ memmove+ mempcpy+ memset+ bzero bcopy wmemcpy+ wmemset+ strcpy+ strncpy+ stpcpy+ "
     "stpncpy+ strcat+ strncat+"},
    {ROLE_SERVICE, "comparing or searching strings",
     "memcmp+ bcmp strcmp+ strncmp+ strcasecmp+ strncasecmp+ strcoll+ strlen+ strnlen+ strchr+ "
     "strrchr+ memchr+ memrchr+ rawmemchr+ strstr+ memmem strspn+ strcspn+ strpbrk+ strtok+ "
     "strtok_r strchrnul wcslen+ wcscmp+"},
    {ROLE_SERVICE, "allocating and freeing memory",
     "malloc calloc realloc reallocarray free cfree memalign posix_memalign aligned_alloc valloc "
     "strdup strndup int_malloc int_free* int_realloc int_memalign malloc_consolidate "
     "unlink_chunk sysmalloc systrim tcache_* operator~new* operator~delete* je_* tc_malloc "
     "tc_free tc_new* tc_delete* tcmalloc::* mi_malloc* mi_free* mallocx rallocx sdallocx "
     "prof_backtrace* rust_alloc* rust_dealloc rust_realloc rdl_* alloc::alloc::*"},
    {ROLE_SERVICE, "formatting or parsing text",
     "printf+ fprintf fprintf_chk sprintf sprintf_chk snprintf snprintf_chk asprintf "
     "dprintf vprintf vfprintf+ vsprintf+ vsnprintf+ vasprintf+ itoa_word mpn_* hack_digit "
     "IO_default_xsputn IO_no_init IO_str_init_static* find_specmb parse_one_specmb scanf fscanf "
     "sscanf vfscanf+ vsscanf strtod+ strtof+ strtol+ strtoul+ strtoll strtoull atoi atol atof "
     "strftime+ "
     "std::ostream::_M_insert* std::istream::_M_extract* std::basic_ios<* std::locale::* "
     "std::__cxx11::basic_ostringstream* std::__cxx11::basic_stringstream* str_to_mpn "
     "std::num_put* std::num_get* std::to_string std::__cxx11::to_string core::fmt::*"},
    {ROLE_SERVICE, "throwing exceptions", "cxa_throw cxa_rethrow Unwind_* gxx_personality_v0"},
    {ROLE_SERVICE, "reading the clock", "clock_gettime gettimeofday vdso_* time.Now"},
    {ROLE_LIBRARY, "regular expressions",
     "regcomp regexec std::__cxx11::basic_regex* std::regex_* regexp.*"},
    {ROLE_LIBRARY, "mathematical functions",
     "ieee754_* sin_fma cos_fma exp_fma log_fma pow_fma sin cos tan log2 pow sqrt fmod math.*"},
    {ROLE_LIBRARY, "making random numbers", "rand rand_r random random_r drand48 math/rand.*"},
    {ROLE_LIBRARY, "sorting",
     "qsort qsort_r msort_with_tmp std::sort* std::stable_sort* std::__introsort_loop* "
     "core::slice::sort::*"},
    {ROLE_LIBRARY, NULL,
     "std::* gnu_cxx::* core::* alloc::* hashbrown::* <core::* <alloc::* <std::* cxa_* dl_* IO_* "
     "lll_* "
     "pthread_* new_do_write syscall accept4 clock_nanosleep "
     "epoll_pwait epoll_wait fclose fdatasync fflush fgetc fgets flock fopen fopen64 fprintf fputc "
     "fputs fread fseek fstat fstat64 fstatat fstatat64 fsync fwrite getc getdelim getenv getline "
     "lstat mmap64 msync nanosleep open open64 open64_nocancel ppoll pread pselect "
     "putc puts pwrite readdir recv regcomp regexec select send sigwait sleep stat stat64 usleep "
     "wait waitpid *_nocancel"},

    /* The JVM */
    {ROLE_RUNTIME, "garbage collection",
     "G1CM* G1Conc* G1Evac* G1Full* G1Merge* G1Par* G1Post* G1Prepare* G1Rebuild* G1Rem* G1STW* "
     "G1Batched* G1Service* G1Young* ParCompactionManager::* MarkFromRootsTask::* "
     "UpdateDensePrefixAndCompactionTask::* "
     "VM_G1* VM_GenCollect* VM_ParallelGC* GenCollectedHeap::do_collection PSScavenge::* "
     "PSParallelCompact::* ScavengeRootsTask::* GCTaskThread::run ParNewGenTask::* "
     "ConcurrentGCThread::run ZDriver* ZWorker* ShenandoahControlThread::*"},
    {ROLE_RUNTIME, "JIT compilation",
     "CompileBroker::* C2Compiler::compile_method Compiler::compile_method"},
    {ROLE_CONTENTION, NULL,
     "ObjectMonitor::enter ObjectMonitor::EnterI ObjectMonitor::TrySpin* ObjectMonitor::exit "
     "SharedRuntime::complete_monitor_* "
     "java.util.concurrent.locks.AbstractQueuedSynchronizer.acquire*"},
    {ROLE_CONTENTION, "a wait for another thread",
     "java.util.concurrent.CountDownLatch.await "
     "java.lang.Object.wait* java.lang.Thread.join java.util.concurrent.locks.LockSupport.park* "
     "java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject.await*"},
    {ROLE_OWN, NULL, "Interpreter"},
    {ROLE_IDLE, NULL, "java.lang.ref.Reference.waitForReferencePendingList"},
    {ROLE_WRAPPER, "a sleep", "java.lang.Thread.sleep*"},
    {ROLE_WRAPPER, "a wait for I/O",
     "sun.nio.ch.* java.io.FileInputStream.read* java.io.FileOutputStream.write* "
     "java.net.SocketInputStream.socketRead0 java.net.PlainSocketImpl.socketAccept"},
    {ROLE_SERVICE, "copying or filling memory",
     "*_arraycopy java.lang.System.arraycopy java.util.Arrays.copyOf*"},
    {ROLE_SERVICE, "formatting or parsing text", "java.lang.String.format java.util.Formatter.*"},
    {ROLE_LIBRARY, NULL,
     "java.* javax.* jdk.internal.* sun.* call_stub itable~stub vtable~stub "
     "JavaCalls::* JavaThread::* Thread::call_run thread_native_entry JavaMain ThreadJavaMain "
     "StubRoutines* jni_* JVM_* Java_java_* Java_sun_*"},

    /* V8 and Node */
    {ROLE_RUNTIME, "garbage collection",
     "(garbage~collector) v8::internal::Heap::CollectGarbage v8::internal::Scavenger* "
     "v8::internal::MarkCompactCollector::* v8::internal::ConcurrentMarking::* "
     "v8::internal::IncrementalMarking::* v8::internal::Sweeper::* "
     "v8::internal::PageEvacuationJob::* v8::internal::PointersUpdatingJob::*"},
    {ROLE_RUNTIME, "JIT compilation",
     "v8::internal::Compiler::* v8::internal::OptimizingCompileDispatcher::* "
     "v8::internal::OptimizedCompilationJob::* v8::internal::compiler::* v8::internal::maglev::* "
     "v8::internal::baseline::*"},
    {ROLE_LIBRARY, NULL,
     "Builtins_* Builtin:* BytecodeHandler:* v8::* node::* uv_* (program) (root)"},

    /* Go */
    {ROLE_RUNTIME, "garbage collection",
     "runtime.gcBgMarkWorker* runtime.gcAssistAlloc* runtime.gcDrain* runtime.gcStart* "
     "runtime.gcWriteBarrier* runtime.wbBuf* "
     "runtime.bgsweep runtime.bgscavenge runtime.GC runtime._GC"},
    {ROLE_CONTENTION, NULL,
     "sync.(*Mutex).lockSlow sync.(*Mutex).unlockSlow sync.runtime_Semacquire* "
     "internal/sync.(*Mutex).lockSlow"},
    {ROLE_CONTENTION, "a wait for another thread", "sync.(*WaitGroup).Wait sync.(*Cond).Wait"},
    {ROLE_LOCKING, NULL, "sync.(*Mutex).* sync.(*RWMutex).*"},
    {ROLE_WRAPPER, "a sleep", "time.Sleep"},
    {ROLE_WRAPPER, NULL,
     "syscall.* runtime/internal/syscall.* internal/runtime/syscall.* internal/poll.*"},
    {ROLE_SERVICE, "copying or filling memory", "runtime.memmove runtime.memclr* runtime.duff*"},
    {ROLE_SERVICE, "allocating and freeing memory",
     "runtime.mallocgc* runtime.newobject runtime.makeslice"},
    {ROLE_SERVICE, "formatting or parsing text", "fmt.* strconv.*"},
    {ROLE_LIBRARY, "channel operations", "runtime.chansend* runtime.chanrecv* runtime.selectgo"},
    {ROLE_LIBRARY, NULL,
     "runtime.* runtime/* internal/* sync.* os.* io.* bufio.* bytes.* strings.* sort.* time.* "
     "reflect.* net.* net/http.* encoding/* compress/* crypto/* container/* log.* testing.*"},

    /* CPython */
    {ROLE_RUNTIME, "garbage collection",
     "gc_collect_main gc_collect_with_callback gc_collect_generations gc_collect_region "
     "PyGC_Collect* collect_with_callback"},
    {ROLE_CONTENTION, NULL, "take_gil drop_gil PyThread_acquire_lock*"},
    {ROLE_SERVICE, "allocating and freeing memory", "PyObject_Malloc PyObject_Free PyMem_*"},
    {ROLE_LIBRARY, NULL,
     "Py_* PyEval* PyObject* PyRun* PyList* PyDict* PyUnicode* PyLong* PyTuple* PyFloat* PyNumber* "
     "PyType* PyFunction* PyImport* PyVectorcall* gc_alloc pymalloc_* pymain_* pyrun_* run_mod "
     "run_eval_code_obj"},
    {0},
};
