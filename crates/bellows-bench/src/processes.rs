//! Memory and CPU time, from Linux's `/proc`.

use std::fs;
use std::time::Duration;

use crate::rig;
use crate::support::Shop;

/// The unit of times in `/proc`.
const TICK: Duration = Duration::from_millis(10);

pub struct Processes(Vec<String>);

fn read(id: &str, file: &str) -> String {
    fs::read_to_string(format!("/proc/{id}/{file}")).unwrap_or_default()
}

impl Processes {
    pub fn one(id: u32) -> Self {
        Self(vec![id.to_string()])
    }

    pub fn daemon(shop: &Shop) -> Self {
        Self::one(shop.daemon_id())
    }

    pub fn postgres(shop: &Shop) -> Self {
        let lock = fs::read_to_string(rig::cluster_folder(shop).join("data/postmaster.pid"));
        let id = lock.unwrap().lines().next().unwrap().to_owned();
        let children = read(&id, &format!("task/{id}/children"));
        Self(children.split_whitespace().map(str::to_owned).chain([id]).collect())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Proportional set size.
    pub fn megabytes(&self) -> f64 {
        self.sum_up("smaps_rollup", "\nPss:")
    }

    /// The part of it that is mapped from files: programs and libraries.
    pub fn megabytes_of_code(&self) -> f64 {
        self.sum_up("smaps_rollup", "\nPss_File:")
    }

    /// The most that each has ever had resident.
    pub fn peak_megabytes(&self) -> f64 {
        self.sum_up("status", "\nVmHWM:")
    }

    fn sum_up(&self, file: &str, label: &str) -> f64 {
        let kibibytes = |id: &String| -> Option<f64> {
            read(id, file).split_once(label)?.1.split_whitespace().next()?.parse().ok()
        };
        self.0.iter().filter_map(kibibytes).sum::<f64>() * 1024.0 / 1e6
    }

    /// With that of children that have ended.
    pub fn cpu_time(&self) -> Duration {
        let ticks = |id: &String| -> Option<u32> {
            let stat = read(id, "stat");
            let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(4);
            times.map(|time| time.parse::<u32>().ok()).sum()
        };
        TICK * self.0.iter().filter_map(ticks).sum()
    }
}

pub fn load_average() -> String {
    let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
    load.split(' ').next().unwrap_or_default().to_owned()
}
