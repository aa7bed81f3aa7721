//! Kerberos through the system's GSSAPI library (RFC 2744). It is loaded on first use, so that skep builds and
//! starts on a machine without one.

use std::ffi::{c_int, c_void};
use std::io;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use libloading::Library;

const LIBRARY: &str =
    if cfg!(target_os = "macos") { "libgssapi_krb5.dylib" } else { "libgssapi_krb5.so.2" };

const CONTINUE_NEEDED: u32 = 1;
/// Mutual authentication, order, privacy and integrity.
const WANTED_FLAGS: u32 = 2 | 8 | 16 | 32;
const GSS_CODE: c_int = 1;
const MECHANISM_CODE: c_int = 2;

type Handle = *mut c_void;

#[repr(C)]
struct Buffer {
    length: usize,
    value: *const u8,
}

impl Buffer {
    fn of(bytes: &[u8]) -> Buffer {
        Buffer { length: bytes.len(), value: bytes.as_ptr() }
    }

    fn empty() -> Buffer {
        Buffer { length: 0, value: null() }
    }
}

macro_rules! functions {
    ($($name:ident($($argument:ty),*);)*) => {
        /// Each takes the place for a minor status first, and gives the major one.
        struct Functions {
            $($name: unsafe extern "C" fn(*mut u32, $($argument),*) -> u32,)*
            _library: Library,
        }

        fn load() -> Result<Functions, libloading::Error> {
            // SAFETY: the signatures are those of RFC 2744, and the library is kept as long as its functions.
            unsafe {
                let library = Library::new(LIBRARY)?;
                Ok(Functions { $($name: *library.get(stringify!($name).as_bytes())?,)* _library: library })
            }
        }
    };
}

functions! {
    gss_import_name(*const Buffer, Handle, *mut Handle);
    gss_init_sec_context(Handle, *mut Handle, Handle, Handle, u32, u32, Handle, *const Buffer, *mut Handle, *mut Buffer, *mut u32, *mut u32);
    gss_wrap(Handle, c_int, u32, *const Buffer, *mut c_int, *mut Buffer);
    gss_unwrap(Handle, *const Buffer, *mut Buffer, *mut c_int, *mut u32);
    gss_display_status(u32, c_int, Handle, *mut u32, *mut Buffer);
    gss_release_buffer(*mut Buffer);
    gss_release_name(*mut Handle);
    gss_delete_sec_context(*mut Handle, *mut Buffer);
}

impl Functions {
    /// Runs a call that fills a buffer, and gives its major status and the bytes.
    fn filled(
        &self,
        call: impl FnOnce(*mut u32, *mut Buffer) -> u32,
    ) -> io::Result<(u32, Vec<u8>)> {
        let (mut minor, mut buffer) = (0, Buffer::empty());
        let major = call(&mut minor, &mut buffer);
        let bytes = self.take(buffer);
        if major <= CONTINUE_NEEDED {
            return Ok((major, bytes));
        }
        let (status, kind) = if minor == 0 { (major, GSS_CODE) } else { (minor, MECHANISM_CODE) };
        let mut text = Buffer::empty();
        // SAFETY: every pointer is to a live local, but for the mechanism, which may be null.
        unsafe { (self.gss_display_status)(&mut 0, status, kind, null_mut(), &mut 0, &mut text) };
        Err(io::Error::other(format!("Kerberos: {}", String::from_utf8_lossy(&self.take(text)))))
    }

    fn take(&self, mut buffer: Buffer) -> Vec<u8> {
        if buffer.value.is_null() {
            return Vec::new();
        }
        // SAFETY: the library filled the buffer, and it is released once, after the copy.
        unsafe {
            let bytes = std::slice::from_raw_parts(buffer.value, buffer.length).to_vec();
            (self.gss_release_buffer)(&mut 0, &mut buffer);
            bytes
        }
    }
}

/// A security context between the user and one service.
pub(crate) struct Security {
    library: &'static Functions,
    service: Handle,
    context: Handle,
}

// SAFETY: a context is tied to no thread. It is not `Sync`, so one thread uses it at a time.
unsafe impl Send for Security {}

impl Security {
    pub fn new(principal: &str) -> io::Result<Security> {
        static LOADED: LazyLock<Result<Functions, libloading::Error>> = LazyLock::new(load);
        let library = LOADED.as_ref().map_err(|error| {
            io::Error::other(format!("Kerberos needs the system's {LIBRARY}: {error}"))
        })?;
        let (name, mut service) = (Buffer::of(principal.as_bytes()), null_mut());
        // SAFETY: the name outlives the call. With no type it is read as a principal.
        library.filled(|minor, _| unsafe {
            (library.gss_import_name)(minor, &name, null_mut(), &mut service)
        })?;
        Ok(Security { library, service, context: null_mut() })
    }

    /// Gives the answer to the server's token, and whether the context is now established.
    pub fn step(&mut self, token: &[u8]) -> io::Result<(Vec<u8>, bool)> {
        let library = self.library;
        // SAFETY: the handles are the library's own. Null asks for the default credentials and mechanism, no channel
        // binding, and none of the optional results.
        let (major, answer) = library.filled(|minor, answer| unsafe {
            (library.gss_init_sec_context)(
                minor,
                null_mut(),
                &mut self.context,
                self.service,
                null_mut(),
                WANTED_FLAGS,
                0,
                null_mut(),
                &Buffer::of(token),
                null_mut(),
                answer,
                null_mut(),
                null_mut(),
            )
        })?;
        Ok((answer, major != CONTINUE_NEEDED))
    }

    pub fn wrap(&self, bytes: &[u8], encrypts: bool) -> io::Result<Vec<u8>> {
        // SAFETY: the context is the library's own, and the bytes outlive the call.
        let wrapped = self.library.filled(|minor, wrapped| unsafe {
            (self.library.gss_wrap)(
                minor,
                self.context,
                encrypts.into(),
                0,
                &Buffer::of(bytes),
                null_mut(),
                wrapped,
            )
        });
        Ok(wrapped?.1)
    }

    pub fn unwrap(&self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        // SAFETY: as for `wrap`.
        let plain = self.library.filled(|minor, plain| unsafe {
            (self.library.gss_unwrap)(
                minor,
                self.context,
                &Buffer::of(bytes),
                plain,
                null_mut(),
                null_mut(),
            )
        });
        Ok(plain?.1)
    }
}

impl Drop for Security {
    fn drop(&mut self) {
        // SAFETY: both handles are the library's own or null, and are not used again.
        unsafe {
            (self.library.gss_delete_sec_context)(&mut 0, &mut self.context, null_mut());
            (self.library.gss_release_name)(&mut 0, &mut self.service);
        }
    }
}

/// The signing, and perhaps encryption, of each frame.
pub(crate) struct Protection {
    pub security: Security,
    pub encrypts: bool,
    /// What fits in one of the server's frames.
    pub most_bytes: usize,
}

impl Protection {
    pub fn wrap(&self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        self.security.wrap(bytes, self.encrypts)
    }

    pub fn unwrap(&self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        self.security.unwrap(bytes)
    }
}
