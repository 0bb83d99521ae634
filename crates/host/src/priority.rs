//! Real-time scheduling for the threads that compute sound.

/// Where the system refuses, the thread stays as it is. On other systems, cpal's threads have it already.
pub fn raise() {
    #[cfg(target_os = "linux")]
    {
        use thread_priority::*;
        const PRIORITY: u8 = 10;
        let policy = ThreadSchedulePolicy::Realtime(RealtimeThreadSchedulePolicy::Fifo);
        // JACK chooses the priority of its own threads.
        if thread_schedule_policy().is_ok_and(|own| own != policy)
            && let Ok(priority) = PRIORITY.try_into()
        {
            let _ = set_thread_priority_and_policy(
                thread_native_id(),
                ThreadPriority::Crossplatform(priority),
                policy,
            );
        }
    }
}
