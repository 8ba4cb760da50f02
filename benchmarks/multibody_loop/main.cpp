// Times the forward dynamics of one arm in Pinocchio and in an om2rt module, on the same states.
//
//     main MODULE.so < arm.txt
//
// The input has the number of joints; for each its axis (0 to 2), position, mass, centre and six
// moments; the number of states; for each the angles, speeds and torques; the offset of each
// torque in the module's context; the place of each angle and speed among its states; the repeats.
// The output has the nanoseconds of each for one evaluation, and their largest difference.
#include <pinocchio/algorithm/aba.hpp>

#include <dlfcn.h>

#include <chrono>
#include <iostream>
#include <vector>

extern "C" {
#include "om2rt/model.h"
}

template <class T> static T next() {
  T value;
  if (!(std::cin >> value)) throw std::runtime_error("the input ends early");
  return value;
}

static Eigen::VectorXd next_vector(int size) {
  Eigen::VectorXd values(size);
  for (double &value : values) value = next<double>();
  return values;
}

static pinocchio::Model read_arm() {
  using namespace pinocchio;
  const JointModel kinds[] = {JointModelRX(), JointModelRY(), JointModelRZ()};
  Model arm;
  for (int i = 0, count = next<int>(); i < count; i++) {
    const JointModel &kind = kinds[next<int>()];
    const SE3 place(Eigen::Matrix3d::Identity(), Eigen::Vector3d(next_vector(3)));
    const double mass = next<double>();
    const Eigen::Vector3d centre = next_vector(3);
    const Eigen::VectorXd m = next_vector(6);
    const Symmetric3 inertia(m[0], m[3], m[1], m[4], m[5], m[2]);
    const JointIndex joint = arm.addJoint(i, kind, place, std::to_string(i));
    arm.appendBodyToJoint(joint, Inertia(mass, centre, inertia));
  }
  return arm;
}

template <class Job> static double nanoseconds(size_t count, Job job) {
  const auto start = std::chrono::steady_clock::now();
  for (size_t i = 0; i < count; i++) job(i);
  const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
  return taken.count() / count;
}

static void *zeros(size_t size) {
  size = (size / OM2RT_ALIGNMENT + 1) * OM2RT_ALIGNMENT;
  return memset(aligned_alloc(OM2RT_ALIGNMENT, size), 0, size);
}

int main(int, char **arguments) {
  const pinocchio::Model arm = read_arm();
  pinocchio::Data data(arm);
  const int n = arm.nv;
  const size_t count = next<size_t>();
  std::vector<Eigen::VectorXd> q, v, torque, x(count, Eigen::VectorXd(2 * n));
  for (size_t i = 0; i < count; i++)
    for (auto *list : {&q, &v, &torque}) list->push_back(next_vector(n));
  const Eigen::VectorXi offsets = next_vector(n).cast<int>(),
                        places = next_vector(2 * n).cast<int>();
  for (size_t i = 0; i < count; i++)
    for (int j = 0; j < n; j++) x[i][places[j]] = q[i][j], x[i][places[n + j]] = v[i][j];

  void *library = dlopen(arguments[1], RTLD_NOW);
  if (!library) throw std::runtime_error(dlerror());
  const om2rt_model *m = ((const om2rt_model *(*)())dlsym(library, "om2rt_module"))();
  static om2rt_report report;
  char *context = (char *)zeros(m->context_size);
  om2rt_work *w = m->attach(zeros(m->workspace_size), m->workspace_size, context, &report);
  Eigen::VectorXd dx(2 * n);
  if (m->initialize(w, 0, dx.data())) throw std::runtime_error(report.message);

  const auto ours = [&](size_t i) {
    for (int j = 0; j < n; j++) *(double *)(context + offsets[j]) = torque[i][j];
    if (m->derivatives(w, 0, x[i].data(), dx.data())) throw std::runtime_error(report.message);
  };
  const auto local = [&](size_t i) {
    pinocchio::aba(arm, data, q[i], v[i], torque[i], pinocchio::Convention::LOCAL);
  };
  const auto world = [&](size_t i) {
    pinocchio::aba(arm, data, q[i], v[i], torque[i], pinocchio::Convention::WORLD);
  };

  double difference = 0, their_best = 1e300, our_best = 1e300;
  for (size_t i = 0; i < count; i++) {
    ours(i), local(i);
    for (int j = 0; j < n; j++)
      difference = std::max(difference, std::abs(dx[places[n + j]] - data.ddq[j]));
  }
  for (int repeats = next<int>(); repeats > 0; repeats--) {
    their_best = std::min({their_best, nanoseconds(count, local), nanoseconds(count, world)});
    our_best = std::min(our_best, nanoseconds(count, ours));
  }
  std::cout << their_best << ' ' << our_best << ' ' << difference << '\n';
}
